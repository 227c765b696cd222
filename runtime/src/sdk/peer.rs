//! A transport that passes requests to an rmcp session which the program owns.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, CustomResult, JsonRpcMessage,
    RequestId, ServerJsonRpcMessage, ServerPeerInfo, ServerResult,
};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use crate::background::{self, lock};
use crate::protocol::version;
use crate::{Error, ErrorKind};

pub(super) struct PeerTransport {
    peer: Peer<RoleClient>,
    info: Arc<ServerPeerInfo>,
    /// By our id, the requests in flight. Dropping an entry cancels its request.
    in_flight: Arc<Mutex<HashMap<RequestId, oneshot::Sender<()>>>>,
    /// `None` says that the session has ended.
    replies: mpsc::UnboundedSender<Option<ServerJsonRpcMessage>>,
    received: mpsc::UnboundedReceiver<Option<ServerJsonRpcMessage>>,
}

impl PeerTransport {
    pub(super) fn new(peer: Peer<RoleClient>) -> Result<Self, Error> {
        let unusable = |cause| Error::new(ErrorKind::Connect, format!("the rmcp session {cause}"));
        if peer.is_transport_closed() {
            return Err(unusable(
                "has closed, and only the program that holds it can open another",
            ));
        }
        let info = peer
            .peer_info()
            .ok_or_else(|| unusable("has had no handshake"))?;
        let (replies, received) = mpsc::unbounded_channel();
        Ok(Self {
            peer,
            info,
            in_flight: Arc::default(),
            replies,
            received,
        })
    }
}

impl Transport<RoleClient> for PeerTransport {
    type Error = ServiceError;

    #[inline]
    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), ServiceError>> + Send + 'static {
        let (cancel, cancelled) = oneshot::channel();
        match &message {
            JsonRpcMessage::Request(request) => {
                _ = lock(&self.in_flight).insert(request.id.clone(), cancel)
            }
            JsonRpcMessage::Notification(message) => {
                // The others, such as `initialized`, are for the session's owner to send.
                if let ClientNotification::CancelledNotification(cancelled) = &message.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    lock(&self.in_flight).remove(id);
                }
            }
            _ => {}
        }
        let (peer, info) = (self.peer.clone(), Arc::clone(&self.info));
        let (in_flight, replies) = (Arc::clone(&self.in_flight), self.replies.clone());
        async move {
            let JsonRpcMessage::Request(message) = message else {
                return Ok(());
            };
            let outcome = match message.request {
                ClientRequest::InitializeRequest(_) | ClientRequest::DiscoverRequest(_) => {
                    Ok(greeting(&info))
                }
                request => tokio::select! {
                    biased;
                    _ = cancelled => return Ok(()),
                    outcome = forward(&peer, request) => outcome,
                },
            };
            lock(&in_flight).remove(&message.id);
            _ = replies.send(match outcome {
                Ok(result) => Some(JsonRpcMessage::response(result, message.id)),
                Err(ServiceError::McpError(error)) => {
                    Some(JsonRpcMessage::error(error, Some(message.id)))
                }
                Err(_) if peer.is_transport_closed() => None,
                Err(error) => return Err(error),
            });
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.received.recv().await.flatten()
    }

    async fn close(&mut self) -> Result<(), ServiceError> {
        Ok(())
    }
}

/// The handshake that the session has had, as an answer to `initialize` or `server/discover`.
#[inline]
fn greeting(info: &ServerPeerInfo) -> ServerResult {
    let mut greeting = json!(info);
    greeting["supportedVersions"] = json!([version::MODERN]);
    // Notifications go to the program's handler, so nothing here may wait for them.
    if let Some(capabilities) = greeting["capabilities"].as_object_mut() {
        capabilities.shift_remove("logging");
        for offer in capabilities
            .values_mut()
            .filter_map(|it| it.as_object_mut())
        {
            offer.retain(|key, _| key != "listChanged" && key != "subscribe");
        }
    }
    ServerResult::CustomResult(CustomResult(greeting))
}

#[inline]
async fn forward(
    peer: &Peer<RoleClient>,
    request: ClientRequest,
) -> Result<ServerResult, ServiceError> {
    let options = PeerRequestOptions::no_options();
    let mut guard = CancelOnDrop(None);
    let handle = guard
        .0
        .insert(peer.send_cancellable_request(request, options).await?);
    let outcome = (&mut handle.rx).await;
    guard.0 = None;
    outcome.unwrap_or(Err(ServiceError::TransportClosed))
}

/// rmcp tells the server nothing when a request's handle is dropped.
struct CancelOnDrop(Option<RequestHandle<RoleClient>>);

impl Drop for CancelOnDrop {
    #[inline]
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            background::spawn(handle.cancel(Some("the caller stopped waiting".into())));
        }
    }
}
