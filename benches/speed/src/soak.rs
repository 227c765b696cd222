//! Many calls, with the server killed in the middle of every round.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures::FutureExt;
use mcp_bindgen::ErrorKind;
use rustix::process::{Pid, Signal, kill_process};
use tokio::task::JoinSet;

use crate::clients::{Client, Typed, Work};
use crate::servers::{HttpServer, Wire};
use crate::{Result, usage};

const WIRES: [Wire; 3] = [Wire::Stdio, Wire::Json, Wire::Events];
const ROUNDS: i64 = 10;
const CALLERS: usize = 64;

/// What still counts as flat: the allocator's slack, and sockets that a pool opened for a burst.
const SPARE_MEGABYTES: f64 = 3.0;
const SPARE_FILES: usize = 16;

#[derive(Default)]
struct Tally {
    next: AtomicI64,
    answered: AtomicI64,
    dropped: AtomicI64,
    /// Writes that were in flight when the server died, and so were not repeated.
    lost: AtomicI64,
}

pub(crate) async fn run(calls: i64) -> Result<()> {
    let mut targets = Vec::new();
    for wire in WIRES {
        let server = HttpServer::for_wire(wire)?;
        targets.push((
            Typed::connect(server.as_ref().map(HttpServer::url))?,
            server,
        ));
    }
    let (tally, start) = (Arc::new(Tally::default()), Instant::now());
    let (mut kills, parts) = (0, ROUNDS * WIRES.len() as i64);
    let (mut memory, mut files) = (Vec::new(), Vec::new());
    println!("    calls  kills  answered  dropped  lost writes  resident MB  open files  seconds");
    for _ in 0..ROUNDS {
        for (client, server) in &mut targets {
            let numbers = calls * kills / parts..calls * (kills + 1) / parts;
            call_through_a_kill(client, server, numbers, &tally).await?;
            kills += 1;
        }
        let (resident, open) = (usage::resident_megabytes()?, usage::open_files()?);
        let [answered, dropped, lost] =
            [&tally.answered, &tally.dropped, &tally.lost].map(|n| n.load(Relaxed));
        println!(
            "{:>9} {kills:>6} {answered:>9} {dropped:>8} {lost:>12} {resident:>12.1} {open:>11} {:>8.1}",
            answered + dropped + lost,
            start.elapsed().as_secs_f64(),
        );
        memory.push(resident);
        files.push(open);
    }
    judge(&memory, &files)
}

/// Compares the last round with the highest of the first three, by when every pool is full.
fn judge(memory: &[f64], files: &[usize]) -> Result<()> {
    let last = memory.len() - 1;
    if memory[..3]
        .iter()
        .all(|early| memory[last] > early + SPARE_MEGABYTES)
    {
        return Err("memory grew".into());
    }
    if files[..3]
        .iter()
        .all(|early| files[last] > early + SPARE_FILES)
    {
        return Err("open files grew".into());
    }
    println!("Memory and open files stayed flat, and every reply reached its own caller.");
    Ok(())
}

async fn call_through_a_kill(
    client: &Typed,
    server: &mut Option<HttpServer>,
    numbers: Range<i64>,
    tally: &Arc<Tally>,
) -> Result<()> {
    let pid = Pid::from_raw(client.run(Work::Pid {}).await?.try_into()?).ok_or("no pid")?;
    tally.next.store(numbers.start, Relaxed);
    let mut callers = JoinSet::new();
    for _ in 0..CALLERS {
        callers.spawn(call_until(numbers.end, client.clone(), tally.clone()));
    }
    while tally.next.load(Relaxed) < numbers.start.midpoint(numbers.end) {
        if let Some(ended) = callers.try_join_next() {
            ended??;
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    match server {
        Some(server) => server.kill_and_restart()?,
        None => kill_process(pid, Signal::KILL)?,
    }
    callers.join_all().await.into_iter().collect()
}

/// Every call adds a number of its own, so that no other call's reply could pass for its.
async fn call_until(end: i64, Typed(client): Typed, tally: Arc<Tally>) -> Result<()> {
    loop {
        let number = tally.next.fetch_add(1, Relaxed);
        if number >= end {
            return Ok(());
        }
        let is_write = number % 4 == 0;
        let read = || client.add().a(number).b(1).call();
        let sum = if number % 101 == 0 {
            let Some(result) = read().now_or_never() else {
                tally.dropped.fetch_add(1, Relaxed);
                continue;
            };
            result.map(|output| output.sum)
        } else if is_write {
            let write = client.slow_add().a(number).b(1).millis(0).call();
            write.await.map(|output| output.sum)
        } else {
            read().await.map(|output| output.sum)
        };
        let counter = match sum {
            Ok(sum) if sum == number + 1 => &tally.answered,
            Ok(sum) => {
                return Err(format!("call {number} got the reply to call {}", sum - 1).into());
            }
            Err(error)
                if is_write && error.kind() == ErrorKind::Transport && error.may_have_run() =>
            {
                &tally.lost
            }
            Err(error) => return Err(error.into()),
        };
        counter.fetch_add(1, Relaxed);
    }
}
