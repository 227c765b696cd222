//! One entry of a config file, and the [`Server`] that it describes.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use mcp_bindgen_manifest::spec::folded;
use mcp_bindgen_manifest::text::Results;
use serde_json::{Map, Value};

use super::fields::{Fault, Fields};
use super::limits::{Identifiers, Limits};
use super::place::{FilePlace, Host};
use super::spellings::URL_KEYS;
use super::syntax::fault;
use super::{env_file, process, remote, settings, spellings};
use crate::server::{ServerSpec, Source, Target, Text, Variables};
use crate::{Error, Server};

const TYPE_KEYS: &[&str] = &["type", "transport", "transportType"];

/// An entry of a [`ConfigFile`](super::ConfigFile). Two are equal if their files say the same.
#[derive(Clone, PartialEq)]
pub struct ConfiguredServer {
    name: String,
    json: Map<String, Value>,
    /// Two sections of the file give this name different entries.
    is_ambiguous: bool,
    place: Arc<FilePlace>,
    limits: Limits,
}

impl ConfiguredServer {
    pub(super) fn new(
        name: &str,
        json: &Value,
        is_ambiguous: bool,
        place: &Arc<FilePlace>,
    ) -> Self {
        let json = json.as_object().cloned().unwrap_or_default();
        let place = match spellings::host_of(&json).filter(|_| place.host == Host::Other) {
            Some(host) => Arc::new(FilePlace {
                host,
                ..FilePlace::clone(place)
            }),
            None => Arc::clone(place),
        };
        let json = spellings::normalised(json);
        Self {
            name: name.to_owned(),
            limits: Limits::of_entry(&json),
            json,
            is_ambiguous,
            place,
        }
    }

    pub(super) fn limit(&mut self, settings: &[Result<(PathBuf, Value), Error>]) {
        let (fields, source) = (Fields(&self.json), self.place.source());
        let url = fields.text(URL_KEYS).ok().flatten();
        let expanded = |url: &String| self.place.variables().expand(&source.text(url)).ok();
        let command = fields.text(&["command"]).ok().flatten();
        let args = fields.list(&["args"]).ok().flatten();
        let server = Identifiers {
            name: &self.name,
            url: (url.as_ref().and_then(expanded)).map_or(url, |it| it.into_string().ok()),
            command_line: command
                .into_iter()
                .chain(args.into_iter().flatten())
                .collect(),
        };
        for file in settings {
            match file {
                Ok((path, root)) => {
                    self.limits.add_settings(path, root, &server);
                    if self.place.host == Host::OpenCode {
                        self.limits.add_rules(root);
                    }
                }
                Err(error) => self.limits.faults.push(error.message().to_owned()),
            }
        }
    }

    /// Its key in the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its `description`.
    pub fn description(&self) -> Option<&str> {
        self.fields().find(&["description"])?.1.as_str()
    }

    /// False if it says `"disabled": true` or `"enabled": false`, or if its host's settings switch
    /// it off. In that last case [`server`](Self::server) still works.
    pub fn is_enabled(&self) -> bool {
        self.is_disabled() != Ok(true) && !self.limits.is_off
    }

    /// Whether its host's lists of tools to include and exclude let this one through.
    ///
    /// They say what to offer a model, so a [`Connection`](crate::Connection) does not apply them.
    /// No tool is allowed while [`check_limits`](Self::check_limits) fails.
    pub fn allows_tool(&self, tool: &str) -> bool {
        self.limits.allow_tool(&self.name, tool)
    }

    /// Checks the settings that forbid this server or its tools. Call it before offering them.
    ///
    /// # Errors
    ///
    /// If one has the wrong type, seems misspelt, or is in a file that cannot be read.
    pub fn check_limits(&self) -> Result<(), Error> {
        let mut faults = self.limits.faults.clone();
        faults.extend(self.is_disabled().err());
        match faults.is_empty() {
            true => Ok(()),
            false => Err(self.fault(&faults.join("; "))),
        }
    }

    /// The server that it describes. If the entry is disabled or faulty, using the server says so.
    pub fn server(&self) -> Server {
        self.try_server(&Variables::default())
            .unwrap_or_else(|error| {
                Server::at(Target::Unusable(error.message().to_owned())).name(&self.name)
            })
    }

    /// Its keys `results` and `fails` alone. Using the server reports a fault in them.
    #[doc(hidden)]
    pub fn text_results(&self) -> Results {
        let mut spec = ServerSpec::default();
        for key in ["results", "fails"] {
            if let Some((_, value)) = self.fields().find(&[key]) {
                _ = settings::set(&mut spec, key, value, &self.place.source());
            }
        }
        spec.text_results()
    }

    pub(super) fn try_server(&self, given: &Variables) -> Result<Server, Error> {
        self.interpret(given).map_err(|cause| self.fault(&cause))
    }

    fn fault(&self, cause: &str) -> Error {
        let (name, path) = (&self.name, self.place.path.display());
        fault(format!("the entry `{name}` in {path}: {cause}"))
    }

    fn fields(&self) -> Fields<'_> {
        Fields(&self.json)
    }

    fn is_disabled(&self) -> Result<bool, Fault> {
        let fields = self.fields();
        Ok(fields.flag(&["disabled"])? == Some(true) || fields.flag(&["enabled"])? == Some(false))
    }

    fn interpret(&self, given: &Variables) -> Result<Server, Fault> {
        if self.is_ambiguous {
            return Err("two sections describe it differently; remove one".into());
        }
        if self.is_disabled()? {
            return Err("it is disabled, and stays switched off even where it is named".into());
        }
        let (fields, source) = (self.fields(), &self.place.source());
        let mut variables = self.place.variables();
        variables.given.clone_from(&given.given);
        let line = process::command_line(fields, source, &variables)?;
        let program = line.first().map(|program| source.program(program.trim()));
        let mut server = Server::at(self.target(source, program.clone())?).name(&self.name);
        server.config_file = Some(self.place.path.clone());
        server.variables = variables;
        let from_file = env_file::read(fields, source, &mut server)?;
        server.spec = settings::read(&self.name, fields, &self.place, &server.target)?;
        if self.names_its_transport()? {
            server.spec.detect_transport.get_or_insert(false);
        }
        match &server.target {
            Target::Http(url) | Target::Sse(url) => {
                server.spec.url = Some(url.clone());
                remote::describe(fields, source, &mut server)?;
            }
            _ => {
                server.spec.command = program;
                process::describe(fields, source, &line, from_file, &mut server);
            }
        }
        env_file::read_referenced(source, &mut server)?;
        Ok(server)
    }

    /// OpenCode's `remote` stands for either HTTP transport, and Gemini's `httpUrl` for one.
    fn names_its_transport(&self) -> Result<bool, Fault> {
        let fields = self.fields();
        let kind = fields.text(TYPE_KEYS)?;
        Ok(kind.is_some_and(|kind| folded(&kind) != "remote")
            || fields.text(&["httpUrl"])?.is_some())
    }

    fn target(&self, source: &Source, program: Option<Text>) -> Result<Target, Fault> {
        let fields = self.fields();
        let (kind, url) = (fields.text(TYPE_KEYS)?, fields.text(URL_KEYS)?);
        let address = |url: &str| source.text(url.trim());
        match (kind.as_deref().map(folded).as_deref(), url, program) {
            (Some("stdio" | "local"), _, Some(program)) | (None, None, Some(program)) => {
                Ok(Target::Command(program))
            }
            (Some("sse"), Some(url), _) => Ok(Target::Sse(address(&url))),
            (None, Some(url), None) | (Some("remote"), Some(url), _)
                if is_sse_path(&url) && fields.find(&["httpUrl"]).is_none() =>
            {
                Ok(Target::Sse(address(&url)))
            }
            (None, Some(url), None)
            | (Some("http" | "streamablehttp" | "remote"), Some(url), _) => {
                Ok(Target::Http(address(&url)))
            }
            (None, Some(_), Some(_)) => {
                Err("it has both a `command` and a `url`; remove one, or add a `type`".into())
            }
            (None, None, None) if fields.object(&["settings"]).is_some() => Err(
                "it has neither a `command` nor a `url`; an editor's extension starts it".into(),
            ),
            (None, None, None) => Err("it has neither a `command` nor a `url`".into()),
            (Some("stdio" | "local"), ..) => Err("its type needs a `command`".into()),
            (Some("http" | "streamablehttp" | "remote" | "sse"), ..) => {
                Err("its type needs a `url`".into())
            }
            (Some(_), ..) => Err(format!(
                "the transport `{}` is not supported; use `stdio`, `http` or `sse`",
                kind.unwrap_or_default()
            )),
        }
    }
}

impl fmt::Debug for ConfiguredServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConfiguredServer")
            .field("name", &self.name)
            .field("is_enabled", &self.is_enabled())
            .finish_non_exhaustive()
    }
}

/// By convention, only the older transport is served at `/sse`.
fn is_sse_path(url: &str) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or_default();
    path.trim().trim_end_matches('/').ends_with("/sse")
}
