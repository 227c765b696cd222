//! `add`, which writes a server's entry to a config file.

use std::path::{Path, PathBuf};

use mcp_bindgen::ConfigFile;
use mcp_bindgen_bridge::ConfigEntry;
use mcp_bindgen_manifest::spec::{Scope, ServerSpec, Source, unknown_key};
use serde_json::{Map, Value, json};

use super::config_file;
use super::host::Host;
use super::literal_secrets::Replacements;
use super::registry_flag::RegistryFlag;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::project::normalised;
use crate::remote::{header, is_url};
use crate::terminal::{Terminal, shown};
use crate::verb::{CommandContext, Status};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What to call it. A registry's name alone is enough, and gives its last part
    name: String,
    /// A URL, a name in the MCP Registry, or a command
    source: Vec<String>,
    /// A command with flags of its own
    #[arg(last = true)]
    command: Vec<String>,
    /// Send this header, as 'Name: value'
    #[arg(long, value_name = "HEADER")]
    header: Vec<String>,
    /// Set this variable for a command, as KEY=value
    #[arg(long, value_name = "PAIR")]
    env: Vec<String>,
    /// Give the entry another key of a declaration, as KEY=VALUE. The value is JSON or text
    #[arg(long, value_name = "PAIR")]
    set: Vec<String>,
    /// The URL speaks the older HTTP+SSE
    #[arg(long)]
    sse: bool,
    #[command(flatten)]
    registry: RegistryFlag,
}

pub(super) async fn run(args: Args, context: &CommandContext) -> Result<Status> {
    let (options, terminal) = (&context.options, context.options.terminal);
    let path = file_to_change(context)?;
    let host = config_file::host(&path);
    let mut secrets = Replacements::new(
        args.name.rsplit('/').next().unwrap_or_default(),
        host.variable_starts(),
    );
    let words = [&args.source[..], &args.command].concat();
    let is_bare = args.command.is_empty();
    let (name, mut entry) = match &words[..] {
        [] if is_registry_name(&args.name) => {
            let name = args
                .name
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .replace('.', "-");
            (name, published(&args.name, &args, host, options).await?)
        }
        _ if is_url(&args.name) => {
            return Err(Error::new("give the server a name first: `add NAME URL`"));
        }
        [] => {
            return Err(Error::new(
                "say where the server is: a URL, a name in the MCP Registry, or `-- COMMAND ARGS…`",
            ));
        }
        [url] if is_url(url) => (
            args.name.clone(),
            json!({ "type": if args.sse { "sse" } else { "http" }, "url": secrets.url(url) }),
        ),
        [first, ..] if first.contains("://") => {
            return Err(Error::new(
                "give one http or https URL, and nothing after it",
            ));
        }
        [listed] if is_bare && is_registry_name(listed) => (
            args.name.clone(),
            published(listed, &args, host, options).await?,
        ),
        [line] => (
            args.name.clone(),
            command(&secrets.words(&split_unless_a_file(line)?)),
        ),
        words => (args.name.clone(), command(&secrets.words(words))),
    };
    if !name.contains(char::is_alphanumeric) || name.contains(char::is_control) {
        return Err(Error::new(format!("{name:?} cannot be a server's name")));
    }
    adjust(&mut entry, &args, &mut secrets)?;
    for pair in &args.set {
        set_key(&mut entry, pair, &mut secrets)?;
    }

    let verb = if config_file::insert(&path, &name, &entry)? {
        "Added"
    } else {
        "Unchanged"
    };
    terminal.status(verb, format!("{name} in {}", shown(&path)));
    for (variable, place) in &secrets.variables {
        terminal.warn(format!(
            "set {variable} to the value of {place}. It looks like a secret, so the file names that variable instead"
        ));
    }
    let url = entry["url"].as_str().unwrap_or_default();
    if entry["type"] == "http" && url.trim_end_matches('/').ends_with("/sse") {
        terminal.warn(
            "such an address usually speaks HTTP+SSE; if so, `remove` it and `add` it with --sse",
        );
    }
    terminal.text(&declaration(&name, &path, context));
    let word = shlex::try_quote(&name).map_err(Error::new)?;
    terminal.status(
        "Next",
        format!("put that line in your code, and run `cargo mcp-bindgen sync {word}`"),
    );
    Ok(Status::Fine)
}

/// The file that a declaration with no address would read, or else a new one at the root.
pub(super) fn file_to_change(context: &CommandContext) -> Result<PathBuf> {
    if let Some(path) = &context.options.config {
        return Ok(path.clone());
    }
    let project = context.project()?;
    Ok(ConfigFile::find(Some(&project.home)).unwrap_or_else(|| project.root.join(".mcp.json")))
}

/// Such as `com.example/weather`, and not a path such as `./server` or `bin/server`.
fn is_registry_name(text: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_domain = |part: &str| part.contains('.') && part.split('.').all(is_plain);
    text.split_once('/')
        .is_some_and(|(namespace, name)| is_domain(namespace) && is_plain(name))
}

/// People quote a whole command line as often as they have a space in a program's path.
fn split_unless_a_file(line: &str) -> Result<Vec<String>> {
    if Path::new(line).is_file() || (!line.is_empty() && !line.contains(' ')) {
        return Ok(vec![line.to_owned()]);
    }
    let words = shlex::split(line).filter(|words| !words.is_empty());
    words.ok_or_else(|| Error::new("the command is empty, or has an unclosed quote"))
}

fn command(words: &[String]) -> Value {
    json!({ "command": words[0], "args": words[1..] })
}

async fn published(name: &str, args: &Args, host: Host, options: &Options) -> Result<Value> {
    let listing = args.registry.directory(options)?.server(name).await?;
    let entry = listing.config_entry()?;
    if listing.is_deprecated() {
        options.terminal.warn(format!("{name} is deprecated"));
    }
    let text = entry.as_json().to_string();
    let rest = entry.variables().fold(text, |text, (name, _)| {
        text.replace(&format!("${{{name}}}"), "")
    });
    if let Some(start) = host.variable_starts().iter().find(|it| rest.contains(*it)) {
        return Err(Error::new(format!(
            "{name} has a `{start}` in its entry, which could read a variable in this kind of file"
        )));
    } else if rest.contains('$') {
        options.terminal.warn("its entry has a `$`. That is plain text to mcp-bindgen, but other programs that read the file may expand it");
    }
    explain(&entry, options.terminal);
    Ok(entry.as_json().clone())
}

/// A publisher chose all this, so the user should see it before anything runs.
fn explain(entry: &ConfigEntry, terminal: Terminal) {
    terminal.status("Entry", entry.as_json());
    if let Some(source) = entry.package_source() {
        terminal.status(
            "Package",
            format!("published at {source}; check that the command takes it from there"),
        );
    }
    if let Some(command) = entry.install_command() {
        terminal.warn(format!(
            "run `{command}` first, and change `command` if the crate's program has another name"
        ));
    }
    for (name, description) in entry.left_out() {
        terminal.warn(format!("left out {name}, which is optional: {description}"));
    }
    for (name, description) in entry.variables() {
        terminal.warn(format!("set {name}: {description}"));
    }
}

fn adjust(entry: &mut Value, args: &Args, secrets: &mut Replacements) -> Result<()> {
    let is_remote = entry.get("url").is_some();
    if is_remote && !args.env.is_empty() {
        return Err(Error::new(
            "--env is for a command, and this server has a URL",
        ));
    } else if !is_remote && (args.sse || !args.header.is_empty()) {
        return Err(Error::new(
            "--header and --sse are for a URL, and this server is a command",
        ));
    }
    let variables = args.env.iter().map(|pair| {
        let pair = pair.split_once('=').filter(|(name, _)| !name.is_empty());
        pair.ok_or_else(|| Error::new("write a variable as KEY=value"))
    });
    let section = if is_remote { "headers" } else { "env" };
    for pair in args.header.iter().map(|text| header(text)).chain(variables) {
        let (name, value) = pair?;
        let mut pairs: Map<_, _> = entry[section].as_object().cloned().unwrap_or_default();
        pairs.retain(|known, _| !(is_remote && known.eq_ignore_ascii_case(name)));
        pairs.insert(name.to_owned(), secrets.value(name, value).into());
        entry[section] = pairs.into();
    }
    Ok(())
}

/// The value is read as a declaration's is, so a mistake is refused before it is written.
fn set_key(entry: &mut Value, pair: &str, secrets: &mut Replacements) -> Result<()> {
    let pair = pair.split_once('=');
    let (name, text) = pair.ok_or_else(|| Error::new("write a key as KEY=VALUE"))?;
    let scope = entry.get("url").map_or(Scope::Stdio, |_| Scope::Http);
    // `--sse` chooses the transport, and an entry has no manifest to verify.
    let is_ours = |name: &str| !["transport", "verify"].contains(&name);
    let keys = ServerSpec::KEYS.iter();
    let keys = keys.filter(|key| [scope, Scope::Any].contains(&key.scope) && is_ours(key.name));
    let Some(key) = keys.clone().find(|key| key.name == name) else {
        return Err(Error::new(
            match ServerSpec::KEYS.iter().any(|key| key.name == name) {
                true => format!("--set cannot give `{name}` to this server"),
                false => unknown_key(name, &Vec::from_iter(keys.map(|key| key.name))),
            },
        ));
    };
    if entry.get(name).is_some() {
        return Err(Error::new(format!("`{name}` is given twice")));
    }
    let read = |value: Value| {
        let outcome = key.read(
            &mut ServerSpec::default(),
            name,
            &value,
            &Source::declaration(),
        );
        outcome
            .map(|()| value)
            .map_err(|faults| Error::new(&faults[0]))
    };
    entry[name] = match serde_json::from_str(text).map(read) {
        Ok(Err(error)) => read(text.into()).or(Err(error))?,
        Ok(Ok(value)) => value,
        Err(_) => read(text.into())?,
    };
    secrets.json(name, &mut entry[name]);
    Ok(())
}

/// A new program has no code that relies on one type for each tool, so it unifies them.
fn declaration(name: &str, path: &Path, context: &CommandContext) -> String {
    let config = context.options.config.as_ref().map(|_| {
        let path = normalised(path);
        let project = context.project().ok();
        let from_crate = project.and_then(|project| pathdiff::diff_paths(&path, &project.home));
        format!(
            ", config = {:?}",
            from_crate.unwrap_or(path).to_string_lossy()
        )
    });
    let config = config.unwrap_or_default();
    format!("mcp_bindgen::mcp_server!({name:?}{config});")
}
