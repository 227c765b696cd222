//! The outcomes in a recording, by request.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use mcp_bindgen_manifest::recording::{Failure, Reader, Record, Variables};
use serde_json::Value;

use super::matching::{Ignored, RequestKey};
use super::outcome::Outcome;
use crate::secrets::Secrets;
use crate::{Error, ErrorKind, warning};

pub(super) struct Replay {
    file: String,
    records: Vec<Record>,
    /// For each record, whether it has been an answer.
    is_used: Vec<bool>,
    variables: Variables,
    secrets: Secrets,
    ignored: Ignored,
    /// Made on first use, and again once the variables or the ignored arguments have changed.
    index: Option<Index>,
}

#[derive(Default)]
struct Index {
    exact: HashMap<RequestKey, Places>,
    /// The requests with a gap in them, where a secret was that has no value today.
    masked: HashMap<RequestKey, Places>,
}

/// Where one request is among the records.
#[derive(Default)]
struct Places {
    /// Never empty.
    all: Vec<usize>,
    used: usize,
}

impl Replay {
    /// Takes the lines of `server`, or all lines if they are of one server, whatever its name.
    pub(super) fn read(file: &Path, server: &str) -> Result<Self, Error> {
        let fault = |message| Error::new(ErrorKind::Config, message).with_server(server);
        let mut reader = Reader::open(file).map_err(|error| fault(error.to_string()))?;
        let mut servers = BTreeMap::<String, Vec<Record>>::new();
        for record in reader.by_ref() {
            let record = record.map_err(|error| fault(error.to_string()))?;
            servers
                .entry(record.server().into())
                .or_default()
                .push(record);
        }
        if let Some(text) = reader.warning() {
            warning::warn(&text);
        }
        let file = file.display().to_string();
        let records = match servers.remove(server) {
            Some(records) => records,
            None if servers.len() <= 1 => servers.into_values().next().unwrap_or_default(),
            None => {
                let names = Vec::from_iter(servers.keys());
                let message = format!("{file} has no request to this server, only to {names:?}");
                return Err(fault(message));
            }
        };
        Ok(Self {
            file,
            is_used: vec![false; records.len()],
            records,
            variables: Variables::new(),
            secrets: Secrets::default(),
            ignored: Ignored::new(),
            index: None,
        })
    }

    pub(super) fn set_values(&mut self, values: (Variables, Secrets)) {
        (self.variables, self.secrets) = values;
        self.index = None;
    }

    /// Returns whether a recorded request has the argument.
    pub(super) fn ignore(&mut self, method: &str, name: &str, argument: &str) -> bool {
        let ignored = self.ignored.entry((method.into(), name.into()));
        ignored.or_default().push(argument.into());
        self.index = None;
        let has_it =
            |it: &Record| it.params()["name"] == name && it.arguments().get(argument).is_some();
        self.records.iter().any(has_it)
    }

    fn index(&mut self) -> (&mut Index, &Secrets) {
        let index = self.index.get_or_insert_with(|| {
            let mut index = Index::default();
            // Those that are used come first, so that a count says which is next.
            let mut places = Vec::from_iter(0..self.records.len());
            places.sort_by_key(|&place| !self.is_used[place]);
            for place in places {
                let record = self.records[place].filled(&self.variables);
                let requests = match record.params_masked() {
                    true => &mut index.masked,
                    false => &mut index.exact,
                };
                let key = RequestKey::new(record.method(), record.params(), &self.ignored);
                let places = requests.entry(key).or_default();
                places.all.push(place);
                places.used += usize::from(self.is_used[place]);
            }
            index
        });
        (index, &self.secrets)
    }

    /// The request's next outcome, if it was recorded.
    pub(super) fn answer(&mut self, method: &str, params: &Value) -> Option<Outcome> {
        let sent = RequestKey::new(method, params, &self.ignored);
        let (Index { exact, masked }, _) = self.index();
        let places = exact.get_mut(&sent).or_else(|| {
            // `${ROOT}/a.txt` goes before `${ROOT}`. Only their order tells `${FROM}` from `${TO}`.
            let fitting = masked.iter_mut().filter(|(key, _)| key.masks(&sent));
            let best = fitting.min_by_key(|(key, it)| {
                let is_used_up = it.used >= it.all.len();
                (Reverse(key.known_bytes()), is_used_up, it.upcoming())
            });
            best.map(|(_, places)| places)
        })?;
        let place = places.upcoming();
        places.used += 1;
        self.is_used[place] = true;

        let record = self.records[place].filled(&self.variables);
        Some(match (record.result(), record.failure()) {
            (Some(result), _) => Outcome::Result(result.get().to_owned()),
            (_, Some(failure)) if failure.kind != Failure::CANCELLED => {
                Outcome::Error(error_of(failure))
            }
            _ => Outcome::NoAnswer,
        })
    }

    pub(super) fn explain_miss(&mut self, method: &str, params: &Value) -> String {
        let (sent, file) = (
            RequestKey::new(method, params, &self.ignored),
            self.file.clone(),
        );
        let (Index { exact, masked }, secrets) = self.index();
        let recorded = exact.iter().chain(&*masked);
        let nearest = recorded.max_by_key(|(key, it)| (key.likeness(&sent), Reverse(it.all[0])));
        let Some((nearest, _)) = nearest else {
            return format!("this request is not recorded in {file}, which is empty");
        };
        let mut message = format!(
            "this request is not recorded in {file}\n     sent: {}\n  nearest: {}",
            sent.shown(secrets),
            nearest.shown(secrets)
        );
        let differences = nearest.differences(&sent, masked.contains_key(nearest));
        if !differences.is_empty() {
            message += &format!("\n  they differ in `{}`", differences.join("`, `"));
        }
        message
    }
}

impl Places {
    /// The last one repeats.
    fn upcoming(&self) -> usize {
        self.all[self.used.min(self.all.len() - 1)]
    }
}

fn error_of(failure: &Failure) -> Error {
    // A later release may record a kind that this one lacks.
    let kind = serde_json::from_value(failure.kind.as_str().into()).unwrap_or(ErrorKind::Protocol);
    let mut error = Error::new(kind, &failure.message).with_may_have_run(failure.may_have_run);
    if let Some(code) = failure.code {
        error = error.with_code(code, failure.data.clone());
    }
    if let Some(status) = failure.status {
        error = error.with_status(status);
    }
    match failure.needs_login {
        true => error.with_needs_login(),
        false => error,
    }
}
