use std::path::{Path, PathBuf};

use mcp_bindgen::ConfigFile;
use mcp_bindgen_bridge::ConfigEntry;
use serde_json::{Map, Value, json};

use super::config_file;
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
    /// The URL speaks the older HTTP+SSE
    #[arg(long)]
    sse: bool,
    #[command(flatten)]
    registry: RegistryFlag,
}

pub(super) async fn run(args: Args, context: &CommandContext) -> Result<Status> {
    let (options, terminal) = (&context.options, context.options.terminal);
    let path = file_to_change(context)?;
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
            (name, published(&args.name, &args, &path, options).await?)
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
            json!({ "type": if args.sse { "sse" } else { "http" }, "url": url }),
        ),
        [first, ..] if first.contains("://") => {
            return Err(Error::new(
                "give one http or https URL, and nothing after it",
            ));
        }
        [listed] if is_bare && is_registry_name(listed) => (
            args.name.clone(),
            published(listed, &args, &path, options).await?,
        ),
        [line] => (args.name.clone(), command(&split_unless_a_file(line)?)),
        words => (args.name.clone(), command(words)),
    };
    if !name.contains(char::is_alphanumeric) || name.contains(char::is_control) {
        return Err(Error::new(format!("{name:?} cannot be a server's name")));
    }
    adjust(&mut entry, &args)?;

    let verb = if config_file::insert(&path, &name, &entry)? {
        "Added"
    } else {
        "Unchanged"
    };
    terminal.status(verb, format!("{name} in {}", shown(&path)));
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

async fn published(name: &str, args: &Args, path: &Path, options: &Options) -> Result<Value> {
    let listing = args.registry.directory(options)?.server(name).await?;
    let entry = listing.config_entry()?;
    if listing.is_deprecated() {
        options.terminal.warn(format!("{name} is deprecated"));
    }
    let text = entry.as_json().to_string();
    let rest = entry.variables().fold(text, |text, (name, _)| {
        text.replace(&format!("${{{name}}}"), "")
    });
    // These hosts' own ways to name a variable have no escape.
    let file = normalised(path).to_string_lossy().into_owned();
    let hosts = [
        ("gemini", "$"),
        (".qwen", "$"),
        ("mcporter", "$env:"),
        ("opencode", "{env:"),
        ("opencode", "{file:"),
    ];
    if let Some((_, start)) = hosts
        .iter()
        .find(|(host, start)| file.contains(host) && rest.contains(start))
    {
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

fn adjust(entry: &mut Value, args: &Args) -> Result<()> {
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
        pairs.insert(name.to_owned(), value.into());
        entry[section] = pairs.into();
    }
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
