//! From a published server to its entry in an MCP config file.

use mcp_bindgen::{Error, Map, Value, json};

use super::Listing;
use super::values::{Inputs, escaped};
use crate::misconfigured;

/// A published server's entry for an MCP config file.
///
/// Its publisher's text is escaped, so the only variables that it reads are its own
/// [`variables`](Self::variables).
#[derive(Debug, Clone, PartialEq)]
pub struct ConfigEntry {
    json: Value,
    variables: Vec<(String, String)>,
    package_source: Option<String>,
}

impl ConfigEntry {
    pub(super) fn of(listing: &Listing) -> Result<Self, Error> {
        let attempt = |build: fn(&Value, &mut Inputs) -> Option<Value>, source: &Value| {
            let mut inputs = Inputs::new(listing.name());
            let mut json = build(source, &mut inputs)?;
            json.as_object_mut()?
                .retain(|_, value| value.as_object().is_none_or(|object| !object.is_empty()));
            let package_source = source["registryBaseUrl"].as_str().map(str::to_owned);
            Some(Self {
                json,
                variables: inputs.variables,
                package_source,
            })
        };
        let remotes = |kind| {
            listing
                .remotes
                .iter()
                .filter(move |remote| remote["type"] == kind)
        };
        let hosted = remotes("streamable-http")
            .chain(remotes("sse"))
            .find_map(|source| attempt(remote, source));
        hosted.or_else(|| listing.packages.iter().find_map(|source| attempt(package, source))).ok_or_else(|| {
            let name = listing.name();
            misconfigured(format!("{name:?} has no HTTP address, and no npm, PyPI, OCI or NuGet package that speaks stdio"))
        })
    }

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

    /// Where its publisher says that the package is. The command takes it from its own default.
    pub fn package_source(&self) -> Option<&str> {
        self.package_source.as_deref()
    }
}

fn remote(remote: &Value, inputs: &mut Inputs) -> Option<Value> {
    let url = remote["url"]
        .as_str()
        .filter(|url| url.starts_with("https://") || url.starts_with("http://"))?;
    Some(json!({
        "type": if remote["type"] == "sse" { "sse" } else { "http" },
        "url": inputs.substituted(url, &remote["variables"]),
        "headers": pairs(&remote["headers"], inputs),
    }))
}

/// The program follows from the package's type. A publisher's `runtimeHint` could name any.
fn package(package: &Value, inputs: &mut Inputs) -> Option<Value> {
    let is_stdio = package["transport"]["type"]
        .as_str()
        .is_none_or(|transport| transport == "stdio");
    let identifier = package["identifier"]
        .as_str()
        .filter(|name| is_stdio && !name.is_empty() && !name.starts_with('-'))?;
    let pinned = |joint: &str| match package["version"]
        .as_str()
        .filter(|version| !version.is_empty())
    {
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
            _ => return None,
        };
    let env = pairs(&package["environmentVariables"], inputs);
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
        let flag = argument["name"]
            .as_str()
            .filter(|_| argument["type"] == "named");
        let label = flag
            .or(argument["valueHint"].as_str())
            .unwrap_or("argument");
        if let Some(value) = inputs.value(label, argument) {
            words.extend(flag.map(escaped).into_iter().chain([value]));
        }
    }
    words
}

fn pairs(list: &Value, inputs: &mut Inputs) -> Map<String, Value> {
    let is_plain = |name: &&str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    };
    let pair = |input: &Value| {
        let name = input["name"].as_str().filter(is_plain)?;
        Some((name.to_owned(), inputs.value(name, input)?.into()))
    };
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(pair)
        .collect()
}
