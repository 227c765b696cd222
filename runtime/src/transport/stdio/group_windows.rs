//! Keeps a child and all that it starts from outliving us, however we end.
//!
//! The child is put in a job object, which the system ends when our handle to it closes.

use std::io;
use std::os::windows::io::RawHandle;
use std::time::Duration;

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};

/// The child joins the job before it runs, so that nothing it starts is left outside.
const CREATE_SUSPENDED: u32 = 0x4;
/// Keeps Ctrl-C in our console from reaching the child.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// A program with no console would otherwise show a window for each child.
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

// The standard library drops the handle of a child's first thread, which `ResumeThread` needs.
#[expect(
    unsafe_code,
    reason = "the system checks the handle, and no memory is passed"
)]
#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn NtResumeProcess(process: RawHandle) -> i32;
}

pub(super) struct Group(Option<Job>);

impl Group {
    /// A job ends at once with the program, so only closing the connection gives time to exit.
    pub(super) fn spawn(
        command: &mut Command,
        _exit_timeout: Duration,
    ) -> io::Result<(Child, Self)> {
        let mut limits = ExtendedLimitInfo::new();
        let job = Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
        let child = command.kill_on_drop(true).spawn()?;
        if let Some(handle) = child.raw_handle() {
            job.assign_process(handle as isize)?;
            if let status @ ..0 = NtResumeProcess(handle) {
                let message = format!("the process cannot be resumed (status {status:#x})");
                return Err(io::Error::other(message));
            }
        }
        Ok((child, Self(Some(job))))
    }

    /// Windows stops no process for using its console.
    pub(super) async fn stopped_by_terminal(&mut self) {
        std::future::pending().await
    }

    /// Windows has no way to ask first.
    pub(super) fn terminate(&mut self) {
        self.0.take();
    }

    pub(super) async fn kill(mut self) {
        self.terminate();
    }
}
