//! One client on one row, in this process.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use crate::clients::{Client, Floor, Kind, Sdk, Typed, Work};
use crate::rows::{Load, Row};
use crate::servers::{HttpServer, Wire};
use crate::{Result, usage};

#[derive(Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) calls_per_second: f64,
    /// CPU microseconds per call.
    pub(crate) client_cpu: f64,
    pub(crate) server_cpu: f64,
    pub(crate) peak_megabytes: f64,
}

pub(crate) async fn run(row: &Row, kind: Kind, millis: u64) -> Result<Sample> {
    let server = HttpServer::for_wire(row.wire)?;
    let url = server.as_ref().map(HttpServer::url);
    let (load, length) = (row.load, Duration::from_millis(millis));
    match kind {
        Kind::Floor => sample(Floor::connect(url)?, load, length).await,
        Kind::Rmcp => sample(Sdk::connect(url, row.wire).await?, load, length).await,
        Kind::Typed if row.wire == Wire::InProcess => {
            sample(Typed::in_process(), load, length).await
        }
        Kind::Typed => sample(Typed::connect(url)?, load, length).await,
    }
}

async fn sample(client: impl Client, load: Load, length: Duration) -> Result<Sample> {
    let server = client.run(Work::Pid {}).await?;
    if let Load::Small { callers, millis } = load {
        repeat(&client, callers, millis, length / 4).await?;
    }
    let (start, client_start, server_start) =
        (Instant::now(), usage::own_cpu()?, usage::cpu_of(server)?);
    let calls = match load {
        Load::Small { callers, millis } => repeat(&client, callers, millis, length).await?,
        Load::Large { bytes } => {
            let rows = client.run(Work::Rows { bytes }).await?;
            assert!(rows > bytes / 100, "only {rows} rows arrived");
            1
        }
    } as f64;
    Ok(Sample {
        calls_per_second: calls / start.elapsed().as_secs_f64(),
        client_cpu: (usage::own_cpu()? - client_start).as_secs_f64() * 1e6 / calls,
        server_cpu: (usage::cpu_of(server)? - server_start).as_secs_f64() * 1e6 / calls,
        peak_megabytes: usage::peak_megabytes()?,
    })
}

/// Has each caller, a task of its own, make checked calls for this long, and counts them.
async fn repeat(client: &impl Client, callers: i64, millis: i64, length: Duration) -> Result<i64> {
    let end = Instant::now() + length;
    let mut tasks = JoinSet::new();
    for a in 0..callers {
        let client = client.clone();
        tasks.spawn(async move {
            let mut b = 0;
            while b == 0 || Instant::now() < end {
                assert_eq!(client.run(Work::add(a, b, millis)).await?, a + b);
                b += 1;
            }
            Ok(b)
        });
    }
    tasks.join_all().await.into_iter().sum()
}
