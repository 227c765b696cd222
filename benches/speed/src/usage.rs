//! What Linux says that a process has used.

use std::fs;
use std::time::Duration;

use rustix::param::clock_ticks_per_second;
use rustix::time::{ClockId, clock_gettime};

use crate::Result;

/// The user and system time of all of this process's threads.
pub(crate) fn own_cpu() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}

/// The same for the main thread of another process, which is where a server does its work.
pub(crate) fn cpu_of(pid: i64) -> Result<Duration> {
    let figures = fs::read_to_string(format!("/proc/{pid}/schedstat"))?;
    Ok(Duration::from_nanos(first_number(&figures)?))
}

/// The same for all the children that this process has waited for, and theirs.
pub(crate) fn cpu_of_ended_children() -> Result<Duration> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit_once(") ").ok_or("no process name")?.1;
    let ticks = fields.split(' ').skip(13).take(2).map(first_number);
    let seconds = ticks.sum::<Result<u64>>()? as f64 / clock_ticks_per_second() as f64;
    Ok(Duration::from_secs_f64(seconds))
}

pub(crate) fn resident_megabytes() -> Result<f64> {
    Ok(status("VmRSS:")? as f64 * 1024.0 / 1e6)
}

pub(crate) fn peak_megabytes() -> Result<f64> {
    Ok(status("VmHWM:")? as f64 * 1024.0 / 1e6)
}

pub(crate) fn open_files() -> Result<usize> {
    Ok(fs::read_dir("/proc/self/fd")?.count())
}

/// The lowest core that this process may run on.
pub(crate) fn first_core() -> Result<u64> {
    status("Cpus_allowed_list:")
}

fn status(key: &str) -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    first_number(status.split_once(key).ok_or(key)?.1)
}

fn first_number(text: &str) -> Result<u64> {
    let mut pieces = text.trim_start().split(|c: char| !c.is_ascii_digit());
    Ok(pieces.next().unwrap_or_default().parse()?)
}
