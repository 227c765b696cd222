use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use super::{Client, Output, Work};
use crate::Result;
use crate::adder::Adder;
use crate::servers::{self, Wire};

/// rmcp's default is 16.
const MAX_CONCURRENT_REQUESTS: usize = 1024;

#[derive(Clone)]
pub(crate) struct Sdk(Arc<RunningService<RoleClient, ()>>);

impl Sdk {
    pub(crate) async fn connect(url: Option<String>, wire: Wire) -> Result<Self> {
        let mode = ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        };
        let service = match url {
            None if wire == Wire::InProcess => {
                let (client, server) = tokio::io::duplex(1 << 16);
                tokio::spawn(async {
                    rmcp::serve_server(Adder, server)
                        .await
                        .ok()?
                        .waiting()
                        .await
                        .ok()
                });
                ().serve_with_lifecycle(client, mode).await?
            }
            // rmcp's child-process transport wraps this same one around the pipes.
            None => ().serve_with_lifecycle(servers::pipes()?, mode).await?,
            Some(url) => {
                let client = match wire {
                    // There a new connection for each call, which is rmcp's default, is its best.
                    Wire::Nagle => super::reqwest_builder().pool_max_idle_per_host(0),
                    _ => super::reqwest_builder(),
                };
                let config = StreamableHttpClientTransportConfig::with_uri(url)
                    .max_concurrent_requests(MAX_CONCURRENT_REQUESTS);
                let transport = StreamableHttpClientTransport::with_client(client.build()?, config);
                ().serve_with_lifecycle(transport, mode).await?
            }
        };
        Ok(Self(Arc::new(service)))
    }
}

impl Client for Sdk {
    async fn run(&self, work: Work) -> Result<i64> {
        let arguments = rmcp::model::object(serde_json::to_value(work)?);
        let request = CallToolRequestParams::new(work.tool()).with_arguments(arguments);
        let content = self.0.call_tool(request).await?.structured_content;
        Ok(serde_json::from_value::<Output>(content.ok_or("no structured content")?)?.number())
    }
}
