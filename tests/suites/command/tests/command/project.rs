//! A temporary cargo project, and what the command did in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use test_servers::{Spec, TestServer};

pub(crate) const COMMAND: &str = env!("CARGO_BIN_EXE_command-under-test");

pub(crate) fn stdio(spec: Spec) -> TestServer {
    TestServer::stdio(env!("CARGO_BIN_EXE_command-test-server"), spec)
}

/// A server of these tools, over HTTP.
pub(crate) fn serving(tools: impl IntoIterator<Item = Value>) -> TestServer {
    TestServer::http(Spec::new().tools(tools))
}

/// A tool whose arguments are these required strings.
pub(crate) fn tool(name: &str, arguments: &[&str]) -> Value {
    let properties: Value = arguments
        .iter()
        .map(|&name| (name, json!({ "type": "string" })))
        .collect();
    json!({ "name": name, "inputSchema": { "type": "object", "properties": properties, "required": arguments } })
}

pub(crate) fn http_declaration(name: &str, server: &TestServer, more: &str) -> String {
    format!("mcp_server!({name:?}, url = {:?}, {more});\n", server.url())
}

pub(crate) fn stdio_declaration(name: &str, server: &TestServer) -> String {
    format!(
        "mcp_server!({name:?}, command = {:?}, args = {:?});\n",
        server.command(),
        server.args()
    )
}

pub(crate) fn package(name: &str) -> String {
    format!("[package]\nname = {name:?}\nedition = \"2024\"\n")
}

pub(crate) struct Project {
    /// Holds the project's folder, so that a test can see that nothing is written beside it.
    outer: TempDir,
}

impl Project {
    /// A crate whose `src/lib.rs` is `source`.
    pub(crate) fn new(source: &str) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", package("app") + "[workspace]\n");
        project.write("src/lib.rs", source);
        project
    }

    /// The same, declaring one HTTP server as `s`, and synced.
    pub(crate) fn synced(server: &TestServer, more: &str) -> Self {
        let project = Self::new(&http_declaration("s", server, more));
        project.run(&["sync"]).exits(0);
        project
    }

    pub(crate) fn empty() -> Self {
        let project = Self {
            outer: TempDir::new().unwrap(),
        };
        fs::create_dir(project.path("")).unwrap();
        project
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.outer.path().join("app").join(file)
    }

    pub(crate) fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub(crate) fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.path(file).exists()
    }

    /// Every file but those in `target`, with its contents. One outside the project starts with `../`.
    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.outer.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                if path.is_file() {
                    let name = path.strip_prefix(self.path("")).map_or_else(
                        |_| Path::new("..").join(path.file_name().unwrap()),
                        Path::to_owned,
                    );
                    files.insert(
                        name.to_str().unwrap().replace('\\', "/"),
                        fs::read(&path).unwrap(),
                    );
                } else if !path.ends_with("target") {
                    folders.push(path);
                }
            }
        }
        files
    }

    /// A program to run in the project, free of the settings of the cargo that runs the tests.
    pub(crate) fn program(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(args)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        for (name, _) in std::env::vars() {
            let inherited = [
                "CARGO_PKG_",
                "CARGO_MANIFEST_",
                "CARGO_TARGET_DIR",
                "CARGO_TERM_",
                "OUT_DIR",
                "MCP_BINDGEN_",
                "CLICOLOR",
                "NO_COLOR",
            ];
            if inherited.iter().any(|prefix| name.starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        self.program(COMMAND, args)
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            status: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    fn expect(self, holds: bool, what: &str) -> Self {
        assert!(
            holds,
            "expected {what}; got status {:?}\n{}{}",
            self.status, self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        let holds = self.status == Some(status);
        self.expect(holds, &format!("status {status}"))
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let holds = self.stdout.contains(text) || self.stderr.contains(text);
        self.expect(holds, &format!("{text:?}"))
    }

    #[track_caller]
    pub(crate) fn never_says(self, text: &str) -> Self {
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.expect(holds, &format!("no {text:?}"))
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
