//! Calls a second from 64 HTTP callers, and peak memory: straight to the fast server, through the
//! gateway, and through FastMCP's proxy if `FASTMCP_PYTHON` names a Python that has it. Linux only.
//!
//! The callers, the proxy and the server are three processes. The gateway is the library's, or
//! `serve` of the build of the command that `MCP_BINDGEN_COMMAND` names.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use futures::future::join_all;
use mcp_bindgen::{Connection, Server, json};
use mcp_bindgen_bridge::{Gateway, Mount, Registry};
use rustix::process::{Pid, Signal, kill_process};

const CALLERS: usize = 64;
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(1);
const RESULT_MEGABYTES: [usize; 3] = [2, 8, 32];
const LARGEST_MESSAGE: usize = 64 << 20;
const LEAST_RATIO: f64 = 0.5;

fn main() -> ExitCode {
    let runtime = || tokio::runtime::Runtime::new().expect("a runtime");
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [role] if role == "server" => test_servers::fast::serve_http(0).expect("a port"),
        [role, upstream] if role == "gateway" => runtime().block_on(gateway(upstream)),
        _ => return runtime().block_on(compare()),
    }
    ExitCode::SUCCESS
}

/// As `serve` sets it up.
async fn gateway(upstream: &str) {
    let registry = Registry::new();
    let server = Server::http(upstream).max_message_bytes(LARGEST_MESSAGE);
    let mount = Mount::new(server).name("fast").relay();
    registry.mount(mount).await.expect("the server");
    let listener = Gateway::new(registry).bind(([127, 0, 0, 1], 0).into());
    let listener = listener.await.expect("a port");
    println!("{}", listener.address().port());
    let (mut input, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
    let input_ends = async { _ = tokio::io::copy(&mut input, &mut nowhere).await };
    listener.serve(input_ends).await;
}

/// One way to the server, and the process that takes the calls.
struct Route {
    name: &'static str,
    child: Child,
    url: String,
    connection: Connection,
    /// What the names of the server's tools start with there.
    prefix: &'static str,
}

impl Route {
    fn start(name: &'static str, prefix: &'static str, command: &mut Command) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("a child");
        let mut output = BufReader::new(child.stdout.take().expect("a pipe")).lines();
        let port = output.next().expect("a port").expect("a line");
        Self::new(name, prefix, child, format!("http://127.0.0.1:{port}/mcp"))
    }

    fn serve(program: &OsStr, upstream: &str) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let config = json!({ "mcpServers": { "fast": { "url": upstream } } });
        fs::write(folder.path().join("mcp.json"), config.to_string()).expect("a file");
        let mut child = Command::new(fs::canonicalize(program).expect("the command"))
            .args([
                "serve", "--config", "mcp.json", "--http", "0", "--color", "never",
            ])
            .current_dir(&folder)
            .stderr(Stdio::piped())
            .spawn()
            .expect("the command");
        let log = BufReader::new(child.stderr.take().expect("a pipe"));
        let mut lines = log.lines().map_while(Result::ok);
        let url = lines.find_map(|it| Some(it.split_once("Listening at ")?.1.to_owned()));
        std::thread::spawn(|| lines.for_each(drop));
        Self::new("gateway", "fast.", child, url.expect("an address"))
    }

    fn new(name: &'static str, prefix: &'static str, child: Child, url: String) -> Self {
        let server = Server::http(&url).max_message_bytes(LARGEST_MESSAGE);
        Self {
            name,
            child,
            url,
            connection: Connection::new(server.timeout(Duration::from_secs(300))),
            prefix,
        }
    }

    fn proxies(upstream: &str) -> Vec<Self> {
        let ours = match env::var_os("MCP_BINDGEN_COMMAND") {
            Some(program) => Self::serve(&program, upstream),
            None => Self::start(
                "gateway",
                "fast.",
                own_program().args(["gateway", upstream]),
            ),
        };
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/fastmcp_proxy.py");
        let peer =
            |python| Self::start("FastMCP", "", Command::new(python).args([script, upstream]));
        let peer = env::var_os("FASTMCP_PYTHON").map(peer);
        [ours].into_iter().chain(peer).collect()
    }

    fn peak_megabytes(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()));
        let status = status.expect("Linux");
        let mut words = status.split_whitespace().skip_while(|it| *it != "VmHWM:");
        let kibibytes: f64 = words.nth(1).and_then(|it| it.parse().ok()).expect("a size");
        kibibytes * 1024.0 / 1e6
    }

    /// Calls a second, and the CPU time of a call in its own process and in the callers'.
    async fn round(&self) -> [f64; 3] {
        let cpu = || [self.child.id(), std::process::id()].map(cpu_micros);
        let (start, before) = (Instant::now(), cpu());
        let caller = |connection: Connection, tool: String| async move {
            let mut calls = 0;
            while start.elapsed() < ROUND {
                let call = connection.call(&tool, json!({ "a": calls, "b": 1 }));
                let reply = call.await.expect("a sum");
                calls += 1;
                assert_eq!(reply.structured().expect("a sum")["sum"], calls);
            }
            calls
        };
        let caller = |_| caller(self.connection.clone(), format!("{}add", self.prefix));
        let counts = join_all((0..CALLERS).map(caller).map(tokio::spawn)).await;
        let calls: u32 = counts.into_iter().map(|it| it.expect("a caller")).sum();
        let (calls, after) = (f64::from(calls), cpu());
        let [own, callers] = [0, 1].map(|it| (after[it] - before[it]) / calls);
        [calls / start.elapsed().as_secs_f64(), own, callers]
    }

    async fn end(mut self) {
        self.connection.close().await;
        kill_process(Pid::from_child(&self.child), Signal::TERM).expect("a child");
        self.child.wait().expect("an exit");
    }
}

fn own_program() -> Command {
    Command::new(env::current_exe().expect("this program"))
}

/// The CPU time of a process so far.
fn cpu_micros(pid: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("Linux");
    let nanos = threads.flatten().filter_map(|thread| {
        let stat = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        stat.split(' ').next()?.parse::<f64>().ok()
    });
    nanos.sum::<f64>() / 1e3
}

/// Returns the gateway's share of the direct calls a second.
async fn compare_small_calls(direct: &Route) -> f64 {
    let proxies = Route::proxies(&direct.url);
    let routes = Vec::from_iter([direct].into_iter().chain(&proxies));
    let mut rounds = vec![Vec::new(); routes.len()];
    for _ in 0..=ROUNDS {
        let mut direct_rate = None;
        for (route, rounds) in routes.iter().zip(&mut rounds) {
            let [rate, own, callers] = route.round().await;
            rounds.push([rate, rate / *direct_rate.get_or_insert(rate), own, callers]);
        }
    }
    // The first round only warms up.
    let median = |route: usize, column: usize| {
        let mut values = Vec::from_iter(rounds[route][1..].iter().map(|it| it[column]));
        values.sort_by(f64::total_cmp);
        values[ROUNDS / 2]
    };
    println!("medians of {ROUNDS} rounds of {ROUND:?}, with {CALLERS} callers");
    println!("          calls/s  of direct  its µs a call  callers' µs  its peak MB");
    for (index, route) in routes.iter().enumerate() {
        let [rate, ratio, own, callers] = [0, 1, 2, 3].map(|column| median(index, column));
        let (name, peak) = (route.name, route.peak_megabytes());
        println!("{name:<9}{rate:>8.0}{ratio:>11.4}{own:>15.1}{callers:>13.1}{peak:>13.1}");
    }
    join_all(proxies.into_iter().map(Route::end)).await;
    median(1, 1)
}

async fn compare_large_results(direct: &Route) {
    for megabytes in RESULT_MEGABYTES {
        let bytes = megabytes * 1_000_000;
        for proxy in Route::proxies(&direct.url) {
            let tool = format!("{}rows", proxy.prefix);
            let call = proxy.connection.call(tool, json!({ "bytes": bytes }));
            assert!(call.await.expect("rows").as_json().len() > bytes * 99 / 100);
            let (name, peak) = (proxy.name, proxy.peak_megabytes());
            println!("{name}: one result of {megabytes} MB, and a peak of {peak:.0} MB");
            proxy.end().await;
        }
    }
}

async fn compare() -> ExitCode {
    let direct = Route::start("direct", "", own_program().arg("server"));
    let ratio = compare_small_calls(&direct).await;
    compare_large_results(&direct).await;
    direct.end().await;
    ExitCode::from(u8::from(ratio < LEAST_RATIO))
}
