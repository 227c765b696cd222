use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{Event, Spec};

/// The files through which a test and its server talk. They work alike for a thread and for a
/// child, and outlast a server that is killed.
#[derive(Debug, Clone)]
pub(crate) struct Folder(pub(crate) PathBuf);

impl Folder {
    pub(crate) fn create(path: &Path, spec: &Spec) -> Self {
        let folder = Self(path.to_owned());
        folder.replace("spec.json", &json!(spec));
        folder.set_tools(&spec.tools);
        folder
    }

    pub(crate) fn spec(&self) -> Spec {
        serde_json::from_value(read_json(&self.0.join("spec.json"))).expect("a spec")
    }

    pub(crate) fn set_tools(&self, tools: &[Value]) {
        self.replace("tools.json", &json!({"tools": tools}));
    }

    pub(crate) fn tools(&self, spec: &Spec) -> Vec<Value> {
        let own = || self.0.join("tools.json");
        let mut file = read_json(&spec.tools_file.clone().unwrap_or_else(own));
        serde_json::from_value(file["tools"].take()).expect("a list of tools")
    }

    pub(crate) fn record(&self, event: Event) {
        self.append("journal.jsonl", &format!("{}\n", json!(event)));
    }

    pub(crate) fn events(&self) -> Vec<Event> {
        let bytes = fs::read(self.0.join("journal.jsonl")).unwrap_or_default();
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        // The last line may still be on its way.
        let whole = lines.filter(|line| line.ends_with(b"\n"));
        whole
            .map(|line| serde_json::from_slice(line).expect("an event"))
            .collect()
    }

    pub(crate) fn raise(&self, signal: Signal) {
        self.append(&format!("{signal:?}"), ".");
    }

    pub(crate) fn times_raised(&self, signal: Signal) -> u64 {
        fs::metadata(self.0.join(format!("{signal:?}"))).map_or(0, |file| file.len())
    }

    pub(crate) async fn raised_more_than(&self, signal: Signal, times: u64) {
        while self.times_raised(signal) <= times {
            tokio::time::sleep(crate::handle::POLL).await;
        }
    }

    fn append(&self, name: &str, text: &str) {
        // A child can outlive its test, and so its folder.
        let path = self.0.join(name);
        if let Ok(mut file) = File::options().create(true).append(true).open(path) {
            file.write_all(text.as_bytes()).expect("room on the disk");
        }
    }

    fn replace(&self, name: &str, json: &Value) {
        let draft = self.0.join("draft");
        fs::write(&draft, json.to_string()).expect("a writable folder");
        fs::rename(draft, self.0.join(name)).expect("a writable folder");
    }
}

/// What a test can tell a running server.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Signal {
    Release,
    Announce,
}

fn read_json(path: &Path) -> Value {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_slice(&bytes).expect("JSON")
}
