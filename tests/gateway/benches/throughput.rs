//! Small calls a second from 64 HTTP callers: straight to the fast server, and through a gateway.
//!
//! The callers, the gateway and the server are three processes, all of them this program.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use futures::future::join_all;
use mcp_bindgen::{Connection, Server, json};
use mcp_bindgen_bridge::{Gateway, Mount, Registry};

const CALLERS: usize = 64;
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(2);
const TARGET: f64 = 1.0 / 3.0;

fn main() -> ExitCode {
    let runtime = || tokio::runtime::Runtime::new().expect("a runtime");
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [role] if role == "server" => test_servers::fast::serve_http(0).expect("a port"),
        [role, upstream] if role == "gateway" => runtime().block_on(gateway(upstream)),
        _ => return runtime().block_on(compare()),
    }
    ExitCode::SUCCESS
}

async fn gateway(upstream: &str) {
    let registry = Registry::new();
    registry
        .mount(Mount::new(Server::http(upstream)).name("fast"))
        .await
        .expect("the server");
    let listener = Gateway::new(registry)
        .bind(([127, 0, 0, 1], 0).into())
        .await
        .expect("a port");
    println!("{}", listener.address().port());
    listener
        .serve(async { _ = tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await })
        .await;
}

/// Starts a role, which ends when its input does, and gives its URL.
fn start(arguments: &[&str]) -> (Child, String) {
    let mut command = Command::new(env::current_exe().expect("this program"));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("a child");
    let port = BufReader::new(child.stdout.take().expect("a pipe"))
        .lines()
        .next();
    (
        child,
        format!(
            "http://127.0.0.1:{}/mcp",
            port.expect("a port").expect("a line")
        ),
    )
}

/// The CPU time of these processes so far, in microseconds. Linux only.
fn cpu_micros(pids: &[u32]) -> f64 {
    let threads = pids
        .iter()
        .flat_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).expect("Linux"));
    let nanos = threads.flatten().filter_map(|thread| {
        let stat = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        stat.split(' ').next()?.parse::<f64>().ok()
    });
    nanos.sum::<f64>() / 1e3
}

/// Calls a second, and the CPU time that a call takes in all the processes.
async fn round(connection: &Connection, tool: &'static str, pids: &[u32]) -> (f64, f64) {
    let (start, cpu) = (Instant::now(), cpu_micros(pids));
    let caller = |connection: Connection| async move {
        let mut calls = 0;
        while start.elapsed() < ROUND {
            let reply = connection
                .call(tool, json!({ "a": calls, "b": 1 }))
                .await
                .expect("a sum");
            calls += 1;
            assert_eq!(reply.structured().expect("a sum")["sum"], calls);
        }
        calls
    };
    let callers = (0..CALLERS).map(|_| tokio::spawn(caller(connection.clone())));
    let calls: u32 = join_all(callers)
        .await
        .into_iter()
        .map(|calls| calls.expect("a caller"))
        .sum();
    (
        f64::from(calls) / start.elapsed().as_secs_f64(),
        (cpu_micros(pids) - cpu) / f64::from(calls),
    )
}

async fn compare() -> ExitCode {
    let (mut server, server_url) = start(&["server"]);
    let (mut gateway, gateway_url) = start(&["gateway", &server_url]);
    let pids = [std::process::id(), server.id(), gateway.id()];
    let [direct, through] = [server_url, gateway_url].map(|url| Connection::new(Server::http(url)));
    let mut rounds = Vec::new();
    for _ in 0..=ROUNDS {
        let (direct, through) = (
            round(&direct, "add", &pids).await,
            round(&through, "fast.add", &pids).await,
        );
        rounds.push([
            direct.0,
            direct.1,
            through.0,
            through.1,
            through.0 / direct.0,
            direct.1 / through.1,
        ]);
    }
    let [direct, direct_cpu, through, through_cpu, ratio, cpu_ratio] =
        [0, 1, 2, 3, 4, 5].map(|column| {
            // The first round only warms up.
            let mut values: Vec<_> = rounds[1..].iter().map(|round| round[column]).collect();
            values.sort_by(f64::total_cmp);
            values[ROUNDS / 2]
        });
    println!("medians of {ROUNDS} rounds of {ROUND:?}, with {CALLERS} callers");
    println!("direct:  {direct:>6.0} calls/s, {direct_cpu:.1} µs of CPU a call");
    println!("gateway: {through:>6.0} calls/s, {through_cpu:.1} µs of CPU a call");
    println!(
        "ratio: {ratio:.2} in calls/s (target: at least {TARGET:.2}), {cpu_ratio:.2} in calls per CPU second"
    );
    mcp_bindgen::shutdown().await;
    for child in [&mut gateway, &mut server] {
        child.wait().expect("an exit");
    }
    ExitCode::from(u8::from(ratio < TARGET))
}
