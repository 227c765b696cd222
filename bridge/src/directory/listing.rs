use mcp_bindgen::Value;
use serde::Serialize;

/// A server as it is published in an MCP Registry. All of its text is its publisher's.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Listing {
    name: String,
    title: Option<String>,
    description: String,
    version: String,
    deprecated: bool,
    pub(super) remotes: Vec<Value>,
    pub(super) packages: Vec<Value>,
}

impl Listing {
    /// `None` for an entry that is deleted, superseded or nameless.
    pub(super) fn from_json(entry: &Value) -> Option<Self> {
        let (server, standing) = (
            &entry["server"],
            &entry["_meta"]["io.modelcontextprotocol.registry/official"],
        );
        let text = |key: &str| server[key].as_str().map(str::to_owned);
        let list = |key: &str| server[key].as_array().cloned().unwrap_or_default();
        Some(Self {
            name: text("name")
                .filter(|_| standing["status"] != "deleted" && standing["isLatest"] != false)?,
            title: text("title"),
            description: text("description").unwrap_or_default(),
            version: text("version").unwrap_or_default(),
            deprecated: standing["status"] == "deprecated",
            remotes: list("remotes"),
            packages: list("packages"),
        })
    }

    pub(super) fn mentions(&self, words: &[String]) -> bool {
        let text = [
            &self.name,
            self.title().unwrap_or_default(),
            &self.description,
        ]
        .join(" ")
        .to_lowercase();
        words.iter().all(|word| text.contains(word))
    }

    /// Its name in the registry, such as `com.example/weather`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name to show to people.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Its version.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Whether its publisher advises against it.
    pub fn is_deprecated(&self) -> bool {
        self.deprecated
    }

    /// The addresses where it is hosted.
    pub fn urls(&self) -> Vec<&str> {
        self.remotes
            .iter()
            .filter_map(|remote| remote["url"].as_str())
            .collect()
    }

    /// The packages that run it locally, each as its type (such as `npm`) and identifier.
    pub fn packages(&self) -> Vec<(&str, &str)> {
        let packages = self.packages.iter();
        packages
            .filter_map(|package| {
                package["registryType"]
                    .as_str()
                    .zip(package["identifier"].as_str())
            })
            .collect()
    }
}
