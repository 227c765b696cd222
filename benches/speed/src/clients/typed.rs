use mcp_bindgen::{Server, mcp_server};

use super::{Client, Work};
use crate::Result;
use crate::adder::Adder;

mcp_server!("fast", shared = false);

#[derive(Clone)]
pub(crate) struct Typed(pub(crate) fast::Client);

impl Typed {
    pub(crate) fn in_process() -> Self {
        Self(fast::Client::new(Server::in_process(|| Adder)))
    }

    pub(crate) fn connect(url: Option<String>) -> Result<Self> {
        let program = std::env::current_exe()?.display().to_string();
        let server = url.map_or_else(|| Server::stdio(program).arg("serve-stdio"), Server::http);
        Ok(Self(fast::Client::new(server)))
    }
}

impl Client for Typed {
    async fn run(&self, work: Work) -> Result<i64> {
        let client = &self.0;
        Ok(match work {
            Work::Add { a, b } => client.add().a(a).b(b).call().await?.sum,
            Work::SlowAdd { a, b, millis } => {
                client.slow_add().a(a).b(b).millis(millis).call().await?.sum
            }
            Work::Rows { bytes } => client.rows().bytes(bytes).call().await?.rows.len() as i64,
            Work::Pid {} => client.pid().call().await?.pid,
        })
    }
}
