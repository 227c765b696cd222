use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use mcp_bindgen::{Connection, Error, OAuth, Reply, Server, Value, json};
use mcp_bindgen_auth_tests::{CLIENT_ID, CLIENT_SECRET, Provider, Rules, visit};
use tempfile::TempDir;
use test_servers::{Act, Spec};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_auth-program");

/// A server whose `echo` tells how it was started and called.
pub(crate) fn describing() -> Spec {
    Spec::new().on("echo", [Act::Describe])
}

pub(crate) async fn echo(connection: &Connection) -> Result<Reply, Error> {
    connection.call("echo", json!({})).await
}

/// One call on a connection of its own, as a new run of a program would make.
pub(crate) async fn call_once(server: Server) -> Result<Reply, Error> {
    let connection = Connection::new(server);
    let reply = echo(&connection).await;
    connection.close().await;
    reply
}

#[track_caller]
pub(crate) fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "expected {expected:?} in {text:?}");
}

/// A user's folder.
pub(crate) struct Project {
    pub(crate) root: PathBuf,
    _folder: TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            root: folder.path().canonicalize().unwrap(),
            _folder: folder,
        }
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes a file with the one server `demo`.
    pub(crate) fn configure(&self, name: &str, entry: &Value) -> Server {
        let file = json!({ "mcpServers": { "demo": entry } });
        Server::from_config(self.write(name, file.to_string()), "demo")
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.root.join("store")
    }

    /// The user's program, with nothing of this machine's: no terminal, and no browser to find.
    pub(crate) fn program(&self, verb: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.arg(verb).current_dir(&self.root).env_clear();
        command.env("PATH", &self.root).env("HOME", &self.root);
        command.env("MCP_BINDGEN_OAUTH_STORE", self.store());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

/// What the program printed, or else its complaint.
pub(crate) fn run(command: &mut Command) -> Result<Value, String> {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    if !status.success() {
        return Err(String::from_utf8(stderr).unwrap());
    }
    Ok(serde_json::from_slice(&stdout).unwrap())
}

/// A provider, and a user of it.
pub(crate) struct Setup {
    pub(crate) provider: Provider,
    pub(crate) project: Project,
}

impl Setup {
    pub(crate) fn new(rules: Rules) -> Self {
        Self::around(Provider::start(rules))
    }

    pub(crate) fn around(provider: Provider) -> Self {
        let project = Project::new();
        let _ = project.configure(".mcp.json", &json!({ "url": provider.url() }));
        Self { provider, project }
    }

    pub(crate) async fn logged_in(rules: Rules) -> Self {
        let setup = Self::new(rules);
        setup.attended().login().await.unwrap();
        setup
    }

    pub(crate) fn server(&self, oauth: OAuth) -> Server {
        let oauth = oauth.store_dir(self.project.store());
        Server::http(self.provider.url()).name("demo").oauth(oauth)
    }

    /// With a person at the browser.
    pub(crate) fn attended(&self) -> Server {
        self.server(person())
    }

    pub(crate) fn unattended(&self) -> Server {
        self.server(OAuth::new().interactive(false))
    }

    /// The server of a config file whose entry has this `oauth`, with a person at the browser.
    pub(crate) fn configured(&self, oauth: &Value) -> Server {
        let entry = json!({ "url": self.provider.url(), "oauth": oauth });
        let server = self.project.configure(".mcp.json", &entry);
        server.oauth_overrides(person().store_dir(self.project.store()))
    }

    /// The MCP server's identifier.
    pub(crate) fn resource(&self) -> String {
        format!("http://127.0.0.1:{}", self.provider.server.port())
    }

    pub(crate) fn record(&self, name: &str) -> PathBuf {
        let is_wanted = |path: &PathBuf| {
            let file = path.file_name().unwrap().to_str().unwrap();
            file.starts_with(name) && file.ends_with(".json")
        };
        files_in(&self.project.store())
            .into_iter()
            .find(is_wanted)
            .unwrap()
    }

    pub(crate) fn stored(&self) -> Value {
        serde_json::from_slice(&fs::read(self.record("demo")).unwrap()).unwrap()
    }

    /// Makes the stored token look as if it had `seconds` left of its hour.
    pub(crate) fn age_token(&self, seconds: i64) {
        let mut record = self.stored();
        let login = &mut record["logins"][0];
        let expires_at = login["issued_at"].as_i64().unwrap() + seconds;
        (login["issued_at"], login["expires_at"]) = (json!(expires_at - 3600), json!(expires_at));
        fs::write(self.record("demo"), record.to_string()).unwrap();
    }
}

pub(crate) fn person() -> OAuth {
    OAuth::new().browser(|page| async move { visit(&page).map(|_| None) })
}

/// A person, with the client that was registered beforehand.
pub(crate) fn known_client() -> OAuth {
    person().client_id(CLIENT_ID).client_secret(CLIENT_SECRET)
}

pub(crate) fn service() -> OAuth {
    known_client().client_credentials().interactive(false)
}

pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect()
}

/// A port that was free a moment ago.
pub(crate) fn free_port() -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}
