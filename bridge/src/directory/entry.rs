//! From a published server to its entry in an MCP config file.

use mcp_bindgen::{Error, Map, Value, json};

use super::listing::Listing;
use super::values::{Inputs, escaped, is_plain, text};
use crate::misconfigured;

/// A published server's entry for an MCP config file.
///
/// Its publisher's text is escaped, so the only variables that it reads are its own
/// [`variables`](Self::variables).
#[derive(Debug, Clone, PartialEq)]
pub struct ConfigEntry {
    json: Value,
    variables: Vec<(String, String)>,
    left_out: Vec<(String, String)>,
    package_source: Option<String>,
    install_command: Option<String>,
}

impl Listing {
    /// Its entry for an MCP config file: a hosted address if it has one, or else a package.
    ///
    /// # Errors
    ///
    /// If it has neither an HTTP address nor an npm, PyPI, OCI, NuGet or Cargo package that speaks
    /// stdio.
    pub fn config_entry(&self) -> Result<ConfigEntry, Error> {
        let attempt = |build: fn(&Value, &mut Inputs) -> Option<Value>, source: &Value| {
            let mut inputs = Inputs::new(self.name());
            let mut json = build(source, &mut inputs)?;
            json.as_object_mut()?
                .retain(|_, value| value.as_object().is_none_or(|object| !object.is_empty()));
            let package_source = source["registryBaseUrl"].as_str().map(str::to_owned);
            Some(ConfigEntry {
                json,
                variables: inputs.variables,
                left_out: inputs.left_out,
                package_source,
                install_command: install_command(source),
            })
        };
        let remotes = |kind| {
            self.remotes
                .iter()
                .filter(move |remote| remote["type"] == kind)
        };
        let hosted = remotes("streamable-http")
            .chain(remotes("sse"))
            .find_map(|source| attempt(remote, source));
        // A crate must be installed first, and the others need not be.
        let mut packages = Vec::from_iter(&self.packages);
        packages.sort_by_key(|source| source["registryType"] == "cargo");
        let local = || packages.iter().find_map(|source| attempt(package, source));
        hosted.or_else(local).ok_or_else(|| {
            let name = self.name();
            misconfigured(format!("{name:?} has no HTTP address, and no npm, PyPI, OCI, NuGet or Cargo package that speaks stdio"))
        })
    }
}

impl ConfigEntry {
    /// The entry, to put under `mcpServers`.
    pub fn as_json(&self) -> &Value {
        &self.json
    }

    /// The environment variables that it needs, each with what its publisher says of it.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables
            .iter()
            .map(|(name, description)| (name.as_str(), description.as_str()))
    }

    /// The optional variables, headers and arguments that it does not set, each with what its
    /// publisher says of it.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.left_out.iter();
        all.map(|(name, description)| (name.as_str(), description.as_str()))
    }

    /// What the user must run first, for a package that its command does not fetch.
    pub fn install_command(&self) -> Option<&str> {
        self.install_command.as_deref()
    }

    /// Where its publisher says that the package is. The command takes it from its own default.
    pub fn package_source(&self) -> Option<&str> {
        self.package_source.as_deref()
    }
}

fn remote(remote: &Value, inputs: &mut Inputs) -> Option<Value> {
    let is_address = |url: &&str| {
        ["https://", "http://", "{"]
            .iter()
            .any(|it| url.starts_with(it))
    };
    let url = remote["url"].as_str().filter(is_address)?;
    Some(json!({
        "type": if remote["type"] == "sse" { "sse" } else { "http" },
        "url": inputs.address(url, remote),
        "headers": pairs(&remote["headers"], remote, inputs),
    }))
}

/// `None` unless it is a crate whose name and version are safe to paste into a shell.
fn install_command(package: &Value) -> Option<String> {
    let is_word = |word: &str, marks: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let name = text(package, "identifier").filter(|_| package["registryType"] == "cargo");
    let name = name.filter(|name| is_word(name, "_-"))?;
    match text(package, "version") {
        Some(version) => is_word(version, ".+-").then(|| format!("cargo install {name}@{version}")),
        None => Some(format!("cargo install {name}")),
    }
}

/// The program follows from the package's type. A publisher's `runtimeHint` could name any.
fn package(package: &Value, inputs: &mut Inputs) -> Option<Value> {
    let is_stdio = package["transport"]["type"]
        .as_str()
        .is_none_or(|transport| transport == "stdio");
    let identifier = package["identifier"]
        .as_str()
        .filter(|name| is_stdio && !name.is_empty() && !name.starts_with('-'))?;
    let pinned = |joint: &str| match text(package, "version") {
        Some(version) => escaped(&format!("{identifier}{joint}{version}")),
        None => escaped(identifier),
    };
    let is_tagged = identifier
        .rsplit('/')
        .next()
        .is_some_and(|image| image.contains([':', '@']));
    let (command, before, target, after): (_, &[&str], _, &[&str]) =
        match package["registryType"].as_str()? {
            "npm" => ("npx", &["-y"], pinned("@"), &[]),
            "pypi" => ("uvx", &[], pinned("@"), &[]),
            "nuget" => ("dnx", &["--yes"], pinned("@"), &["--"]),
            "oci" => (
                "docker",
                &["run", "-i", "--rm"],
                if is_tagged {
                    escaped(identifier)
                } else {
                    pinned(":")
                },
                &[],
            ),
            "cargo" => {
                install_command(package)?;
                let env = pairs(&package["environmentVariables"], &Value::Null, inputs);
                let args = arguments(&package["packageArguments"], inputs);
                return Some(json!({ "command": identifier, "args": args, "env": env }));
            }
            _ => return None,
        };
    let env = pairs(&package["environmentVariables"], &Value::Null, inputs);
    let mut args: Vec<String> = before.iter().map(|&word| word.to_owned()).collect();
    let runtime_arguments = arguments(&package["runtimeArguments"], inputs);
    args.extend(
        runtime_arguments
            .into_iter()
            .skip_while(|word| before.contains(&word.as_str())),
    );
    if command == "docker" {
        args.extend(env.keys().flat_map(|name| ["-e".to_owned(), name.clone()]));
    }
    args.push(target);
    args.extend(after.iter().map(|&word| word.to_owned()));
    args.extend(arguments(&package["packageArguments"], inputs));
    Some(json!({ "command": command, "args": args, "env": env }))
}

fn arguments(list: &Value, inputs: &mut Inputs) -> Vec<String> {
    let mut words = Vec::new();
    for argument in list.as_array().into_iter().flatten() {
        let flag = text(argument, "name").filter(|_| argument["type"] == "named");
        let label = flag.or(text(argument, "valueHint")).unwrap_or("argument");
        let mut value = |start: &str| inputs.value(label, start, argument, &Value::Null);
        match flag {
            None => words.extend(value("")),
            Some(flag) if argument["isRequired"] == true && is_switch(flag, argument) => {
                words.push(escaped(flag));
            }
            // The schema's form is `--flag=value`, which short flags do not take.
            Some(flag) if flag.starts_with("--") || flag.ends_with('=') => {
                words.extend(value(&format!("{}=", flag.trim_end_matches('='))));
            }
            Some(flag) => words.extend(value("").into_iter().flat_map(|it| [escaped(flag), it])),
        }
    }
    words
}

/// True for a named argument with no sign that it takes a value.
fn is_switch(flag: &str, argument: &Value) -> bool {
    let has = |key: &&str| text(argument, key).is_some();
    !flag.ends_with('=')
        && !["value", "default", "valueHint", "placeholder"]
            .iter()
            .any(has)
        && text(argument, "format").is_none_or(|format| format == "boolean")
        && argument["choices"].as_array().is_none_or(Vec::is_empty)
        && argument["isSecret"] != true
}

fn pairs(list: &Value, remote: &Value, inputs: &mut Inputs) -> Map<String, Value> {
    let pair = |input: &Value| {
        let name = input["name"].as_str().filter(|name| is_plain(name))?;
        Some((
            name.to_owned(),
            inputs.value(name, "", input, remote)?.into(),
        ))
    };
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(pair)
        .collect()
}
