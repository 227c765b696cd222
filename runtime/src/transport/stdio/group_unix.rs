//! Keeps a child and all that it starts from outliving us, however we end.
//!
//! The child joins the process group of a reaper: a shell that waits on a pipe from us, and ends
//! the group when the system closes that pipe. It starts first, so that no moment is uncovered,
//! and while it lives the group's id cannot be given to anyone else.

use std::io::{self, Write};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// The child's input closes when ours does, so it first gets `$1` tenths of a second to exit
/// by itself. It is also signalled by its id, in case it has made a group of its own.
///
/// When a child uses the terminal, the system stops its whole group. The reaper reports that
/// signal instead of stopping, and since the signal interrupts its `read`, it reads again.
const REAPER: &str = r#"
trap '' HUP INT TERM
trap '' PIPE
trap 'interrupted=1; echo' TTIN TTOU
while interrupted=; read -r line || [ -n "$interrupted" ]; do child=${child:-$line}; done
tenths=$1
sleep 0.3
while [ "$tenths" -gt 3 ] && kill -0 "$child"; do sleep 0.1; tenths=$((tenths - 1)); done
kill -s TERM -- 0 ${child:+"-$child"}
sleep 0.7
[ -z "$child" ] || kill -s KILL -- "-$child"
kill -s KILL 0
"#;

pub(super) struct Group {
    reaper: Option<Reaper>,
    child: Option<Pid>,
}

struct Reaper {
    process: Child,
    lifeline: io::PipeWriter,
}

impl Reaper {
    fn spawn(exit_timeout: Duration) -> io::Result<Self> {
        let tenths = i32::try_from(exit_timeout.as_millis().div_ceil(100)).unwrap_or(i32::MAX);
        let (watched, lifeline) = io::pipe()?;
        let process = Command::new("/bin/sh")
            .args(["-c", REAPER, "mcp-bindgen-reaper", &tenths.to_string()])
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .current_dir("/")
            .stdin(watched)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        Ok(Self { process, lifeline })
    }
}

impl Group {
    pub(super) fn spawn(
        command: &mut Command,
        exit_timeout: Duration,
    ) -> io::Result<(Child, Self)> {
        let mut reaper = Reaper::spawn(exit_timeout)
            .inspect_err(|error| {
                tracing::warn!(%error, "no /bin/sh: a server may outlive this program");
            })
            .ok();
        let leader = reaper.as_ref().and_then(|reaper| pid(&reaper.process));
        let child = command.process_group(Pid::as_raw(leader)).spawn()?;
        if let (Some(reaper), Some(id)) = (&mut reaper, child.id()) {
            let _ = reaper.lifeline.write_all(format!("{id}\n").as_bytes());
        }
        let group = Self {
            reaper,
            child: pid(&child),
        };
        Ok((child, group))
    }

    /// Ends if the system stops the child for using the terminal.
    pub(super) async fn stopped_by_terminal(&mut self) {
        let reports = self
            .reaper
            .as_mut()
            .and_then(|it| it.process.stdout.as_mut());
        if let Some(reports) = reports
            && reports.read_u8().await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    pub(super) fn terminate(&self) {
        self.signal(Signal::TERM);
        // A stopped process acts on that only once it runs again.
        self.signal(Signal::CONT);
    }

    pub(super) async fn kill(mut self) {
        self.signal(Signal::KILL);
        if let Some(reaper) = &mut self.reaper {
            let _ = reaper.process.wait().await;
        }
    }

    fn signal(&self, signal: Signal) {
        let leader = self.reaper.as_ref().and_then(|reaper| pid(&reaper.process));
        for group in [leader, self.child].into_iter().flatten() {
            let _ = kill_process_group(group, signal);
        }
    }
}

fn pid(process: &Child) -> Option<Pid> {
    Pid::from_raw(process.id()?.try_into().ok()?)
}
