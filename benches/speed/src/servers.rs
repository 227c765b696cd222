//! Starting the fast server, which is this program in another role.

use std::env::current_exe;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::Result;

/// How messages travel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wire {
    Stdio,
    Json,
    Events,
    /// Event streams that stall on a reused connection.
    Nagle,
    /// To an rmcp server in the client's own process.
    InProcess,
}

/// A running HTTP server, which is killed when dropped.
pub(crate) struct HttpServer {
    child: Child,
    port: u16,
    path: &'static str,
}

impl HttpServer {
    /// Gives `None` for stdio and in process, where the client starts its server.
    pub(crate) fn for_wire(wire: Wire) -> Result<Option<Self>> {
        let path = match wire {
            Wire::Stdio | Wire::InProcess => return Ok(None),
            Wire::Json => "mcp",
            Wire::Events => "stream",
            Wire::Nagle => "nagle",
        };
        Self::start(0, path).map(Some)
    }

    fn start(port: u16, path: &'static str) -> Result<Self> {
        let mut child = Command::new(current_exe()?)
            .args(["serve-http", &port.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().ok_or("no stdout")?).read_line(&mut line)?;
        let port = line.trim().parse()?;
        Ok(Self { child, port, path })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, self.path)
    }

    pub(crate) fn kill_and_restart(&mut self) -> Result<()> {
        self.child.kill()?;
        self.child.wait()?;
        *self = Self::start(self.port, self.path)?;
        Ok(())
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Starts a stdio server, which ends when its stdin is closed.
pub(crate) fn pipes() -> Result<(tokio::process::ChildStdout, tokio::process::ChildStdin)> {
    let child = tokio::process::Command::new(current_exe()?)
        .arg("serve-stdio")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    Ok(child.stdout.zip(child.stdin).ok_or("no pipes")?)
}
