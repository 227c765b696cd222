//! The names of `mcp-bindgen`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::Stream;
use mcp_bindgen::mock::{Mock, ReceivedCall, Stub};
use mcp_bindgen::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

implement!(Send + Sync + Clone + Debug: Answer, Change, ConfigFile, ConfiguredServer, Connection, Content, Elicitation, Error, Manifest, Metrics, OAuth, Object, Progress, ReceivedCall, Reply, Server, ServerInfo, Tool);
implement!(PartialEq: Answer, Change, ConfiguredServer, Content, Manifest, Number, Object, Progress, ReceivedCall, Reply, ServerInfo, Tool);
implement!(Copy + Debug + Eq + Hash: Era, ErrorKind, Integer, State, Verdict, Verify);
implement!(Default: Integer, Manifest, Metrics, OAuth, Object, ServerInfo, ToolMetrics);
implement!(Serialize: Change, Error, ErrorKind, Metrics, State, Tool, ToolMetrics, Verdict);
implement!(Serialize + DeserializeOwned: Integer, Number, Object, Reply, ServerInfo);
implement!(Display: Change, Integer, Number, Verdict);
implement!(Send + Sync + std::error::Error: Error, ManifestError, ParseEnumError);
implement!(Send + Unpin + Future<Output = Result<Reply, Error>>: Call<Reply>);
implement!(Send + Unpin + Stream<Item = Progress>: ProgressStream);
implement!(Send + Unpin + Stream<Item = ()>: ToolChanges);
implement!(From<Server> + for<'a> From<&'a Connection>: Connection);

fn variants(content: Content, error: ManifestError) {
    use ErrorKind::*;
    let _ = [
        Tool,
        Decode,
        Protocol,
        Connect,
        Transport,
        Timeout,
        SessionLost,
        Auth,
        Config,
        Drift,
    ];
    let _ = [
        State::Stopped,
        State::Starting,
        State::Running,
        State::Stopping,
        State::Failed,
    ];
    let _ = [Answer::Accept(json!({})), Answer::Decline, Answer::Cancel];
    let _ = [Verdict::Wording, Verdict::Compatible, Verdict::Breaking];
    let _ = ([Era::Legacy, Era::Modern], [Verify::Warn, Verify::Deny]);
    let _: (String, Option<String>) = match content {
        Content::Text(text) => (text, None),
        Content::Image {
            data, mime_type, ..
        }
        | Content::Audio {
            data, mime_type, ..
        } => (data, Some(mime_type)),
        Content::Link {
            uri,
            name,
            description,
            mime_type,
            ..
        } => (uri, name.or(description).or(mime_type)),
        Content::Resource {
            uri,
            mime_type,
            text,
            blob,
            ..
        } => (uri, mime_type.or(text).or(blob)),
        Content::Other(value) => (value.to_string(), None),
        _ => return,
    };
    use ManifestError::*;
    let _ = matches!(
        error,
        Missing
            | Io(_)
            | Empty
            | TooLarge
            | Syntax(_)
            | Encoding
            | Comment(_)
            | TooNew(_)
            | TooManyTools(_)
            | Shape(_)
    );
}

fn fields(manifest: Manifest, server: ServerInfo) {
    let _: (Option<ServerInfo>, Option<String>) = (manifest.server, manifest.instructions);
    let _: BTreeMap<String, Value> = manifest.learned;
    let _: (String, String, Option<String>) = (server.name, server.version, server.title);
}

async fn functions() {
    set_client_info("name", String::new());
    shutdown().await;
}

struct Own;

impl TokenStore for Own {
    fn load(&self, _: &str) -> io::Result<Option<String>> {
        Ok(None)
    }
    fn save(&self, _: &str, _: &str) -> io::Result<()> {
        Ok(())
    }
    fn delete(&self, _: &str) -> io::Result<()> {
        Ok(())
    }
}

fn bindings<B: Bindings>(it: B) -> (&'static str, &'static [u8], &'static [&'static str], B) {
    (
        B::NAME,
        B::MANIFEST,
        B::TOOLS,
        B::from_connection(it.connection()),
    )
}

fn change_tool(it: &Change) -> Option<&str> {
    Change::tool(it)
}
fn change_path(it: &Change) -> &str {
    Change::path(it)
}
fn change_summary(it: &Change) -> &str {
    Change::summary(it)
}
fn change_before(it: &Change) -> Option<&Value> {
    Change::before(it)
}
fn change_after(it: &Change) -> Option<&Value> {
    Change::after(it)
}
fn change_verdict(it: &Change) -> Verdict {
    Change::verdict(it)
}
fn change_is_breaking(it: &Change) -> bool {
    Change::is_breaking(it)
}

fn manifest_changes_to(it: &Manifest, new: &Manifest) -> Vec<Change> {
    Manifest::changes_to(it, new)
}
fn manifest_server_changes_to(it: &Manifest, new: &Manifest) -> Vec<Change> {
    Manifest::server_changes_to(it, new)
}
fn manifest_tool_changes_to(it: &Manifest, new: &Manifest, name: &str) -> Vec<Change> {
    Manifest::tool_changes_to(it, new, name)
}
fn manifest_read(path: impl AsRef<Path>) -> Result<Manifest, ManifestError> {
    Manifest::read(path)
}
fn manifest_from_slice(bytes: &[u8]) -> Result<Manifest, ManifestError> {
    Manifest::from_slice(bytes)
}
fn manifest_to_json(it: &Manifest) -> String {
    Manifest::to_json(it)
}
fn manifest_new(tools: Vec<Tool>) -> Manifest {
    Manifest::new(tools)
}
fn manifest_tools(it: &Manifest) -> &[Tool] {
    Manifest::tools(it)
}
fn manifest_tool<'s>(it: &'s Manifest, name: &str) -> Option<&'s Tool> {
    Manifest::tool(it, name)
}
fn manifest_output_schema<'a>(it: &'a Manifest, tool: &'a Tool) -> Option<&'a Value> {
    Manifest::output_schema(it, tool)
}

fn tool_from_json(json: Value) -> Option<Tool> {
    Tool::from_json(json)
}
fn tool_as_json(it: &Tool) -> &Map<String, Value> {
    Tool::as_json(it)
}
fn tool_name(it: &Tool) -> &str {
    Tool::name(it)
}
fn tool_title(it: &Tool) -> Option<&str> {
    Tool::title(it)
}
fn tool_description(it: &Tool) -> Option<&str> {
    Tool::description(it)
}
fn tool_input_schema(it: &Tool) -> Option<&Value> {
    Tool::input_schema(it)
}
fn tool_output_schema(it: &Tool) -> Option<&Value> {
    Tool::output_schema(it)
}
fn tool_read_only_hint(it: &Tool) -> Option<bool> {
    Tool::read_only_hint(it)
}
fn tool_destructive_hint(it: &Tool) -> Option<bool> {
    Tool::destructive_hint(it)
}
fn tool_idempotent_hint(it: &Tool) -> Option<bool> {
    Tool::idempotent_hint(it)
}
fn tool_open_world_hint(it: &Tool) -> Option<bool> {
    Tool::open_world_hint(it)
}
fn tool_has_header_arguments(it: &Tool) -> bool {
    Tool::has_header_arguments(it)
}

fn call_timeout<T>(it: Call<T>, timeout: Duration) -> Call<T> {
    Call::timeout(it, timeout)
}
fn call_intent<T>(it: Call<T>, intent: impl Into<String>) -> Call<T> {
    Call::intent(it, intent)
}
fn call_meta<T>(it: Call<T>, key: impl Into<String>, value: impl Serialize) -> Call<T> {
    Call::meta(it, key, value)
}
fn call_safe_to_repeat<T>(it: Call<T>, is_safe: bool) -> Call<T> {
    Call::safe_to_repeat(it, is_safe)
}
fn call_retries<T>(it: Call<T>, retries: u32) -> Call<T> {
    Call::retries(it, retries)
}
fn call_on_progress<T>(it: Call<T>, listener: impl FnMut(Progress) + Send + 'static) -> Call<T> {
    Call::on_progress(it, listener)
}
fn call_with_progress<T>(it: Call<T>) -> (Call<T>, ProgressStream) {
    Call::with_progress(it)
}
fn call_raw<T>(it: Call<T>) -> Call<Reply> {
    Call::raw(it)
}
fn call_decode<T, U: DeserializeOwned + Send + 'static>(it: Call<T>) -> Call<U> {
    Call::decode(it)
}
fn call_blocking<T: Send + 'static>(it: Call<T>) -> Result<T, Error> {
    Call::blocking(it)
}

fn progress_new(progress: f64, total: Option<f64>, message: Option<String>) -> Progress {
    Progress::new(progress, total, message)
}
fn progress_progress(it: &Progress) -> f64 {
    Progress::progress(it)
}
fn progress_total(it: &Progress) -> Option<f64> {
    Progress::total(it)
}
fn progress_message(it: &Progress) -> Option<&str> {
    Progress::message(it)
}

async fn progress_stream_next(it: &mut ProgressStream) -> Option<Progress> {
    ProgressStream::next(it).await
}

fn configured_server_name(it: &ConfiguredServer) -> &str {
    ConfiguredServer::name(it)
}
fn configured_server_description(it: &ConfiguredServer) -> Option<&str> {
    ConfiguredServer::description(it)
}
fn configured_server_is_enabled(it: &ConfiguredServer) -> bool {
    ConfiguredServer::is_enabled(it)
}
fn configured_server_allows_tool(it: &ConfiguredServer, tool: &str) -> bool {
    ConfiguredServer::allows_tool(it, tool)
}
fn configured_server_server(it: &ConfiguredServer) -> Server {
    ConfiguredServer::server(it)
}

fn config_file_read(path: impl AsRef<Path>) -> Result<ConfigFile, Error> {
    ConfigFile::read(path)
}
fn config_file_find(crate_dir: Option<&Path>) -> Option<PathBuf> {
    ConfigFile::find(crate_dir)
}
fn config_file_set_default(path: impl Into<PathBuf>) -> Result<(), Error> {
    ConfigFile::set_default(path)
}
fn config_file_path(it: &ConfigFile) -> &Path {
    ConfigFile::path(it)
}
fn config_file_servers(it: &ConfigFile) -> &[ConfiguredServer] {
    ConfigFile::servers(it)
}

fn metrics_tool(it: &Metrics, name: &str) -> Option<ToolMetrics> {
    Metrics::tool(it, name)
}
fn metrics_tools(it: &Metrics) -> impl Iterator<Item = (&str, ToolMetrics)> {
    Metrics::tools(it)
}
fn metrics_calls(it: &Metrics) -> u64 {
    Metrics::calls(it)
}
fn metrics_errors(it: &Metrics) -> u64 {
    Metrics::errors(it)
}
fn metrics_in_flight(it: &Metrics) -> usize {
    Metrics::in_flight(it)
}
fn metrics_sessions_opened(it: &Metrics) -> u64 {
    Metrics::sessions_opened(it)
}
fn metrics_users(it: &Metrics) -> usize {
    Metrics::users(it)
}

fn tool_metrics_calls(it: &ToolMetrics) -> u64 {
    ToolMetrics::calls(it)
}
fn tool_metrics_errors(it: &ToolMetrics) -> u64 {
    ToolMetrics::errors(it)
}
fn tool_metrics_mean_latency(it: &ToolMetrics) -> Duration {
    ToolMetrics::mean_latency(it)
}
fn tool_metrics_max_latency(it: &ToolMetrics) -> Duration {
    ToolMetrics::max_latency(it)
}

fn connection_new(server: Server) -> Connection {
    Connection::new(server)
}
fn connection_call(
    it: &Connection,
    tool: impl Into<String>,
    arguments: impl Serialize,
) -> Call<Reply> {
    Connection::call(it, tool, arguments)
}
async fn connection_tools(it: &Connection) -> Result<Vec<Tool>, Error> {
    Connection::tools(it).await
}
async fn connection_manifest(it: &Connection) -> Result<Manifest, Error> {
    Connection::manifest(it).await
}
fn connection_tool_changes(it: &Connection) -> ToolChanges {
    Connection::tool_changes(it)
}
fn connection_for_user(it: &Connection, id: impl AsRef<str>) -> Connection {
    Connection::for_user(it, id)
}
fn connection_name(it: &Connection) -> &str {
    Connection::name(it)
}
fn connection_server(it: &Connection) -> &Server {
    Connection::server(it)
}
fn connection_era(it: &Connection) -> Option<Era> {
    Connection::era(it)
}
fn connection_state(it: &Connection) -> State {
    Connection::state(it)
}
fn connection_metrics(it: &Connection) -> Metrics {
    Connection::metrics(it)
}
async fn connection_close(it: &Connection) {
    Connection::close(it).await
}

async fn tool_changes_next(it: &mut ToolChanges) -> Option<()> {
    ToolChanges::next(it).await
}

fn elicitation_message(it: &Elicitation) -> &str {
    Elicitation::message(it)
}
fn elicitation_schema(it: &Elicitation) -> Option<&Value> {
    Elicitation::schema(it)
}
fn elicitation_url(it: &Elicitation) -> Option<&str> {
    Elicitation::url(it)
}
fn elicitation_user(it: &Elicitation) -> Option<&str> {
    Elicitation::user(it)
}

fn error_new(kind: ErrorKind, message: impl Into<String>) -> Error {
    Error::new(kind, message)
}
fn error_kind(it: &Error) -> ErrorKind {
    Error::kind(it)
}
fn error_server(it: &Error) -> &str {
    Error::server(it)
}
fn error_tool(it: &Error) -> Option<&str> {
    Error::tool(it)
}
fn error_message(it: &Error) -> &str {
    Error::message(it)
}
fn error_code(it: &Error) -> Option<i64> {
    Error::code(it)
}
fn error_data(it: &Error) -> Option<&Value> {
    Error::data(it)
}
fn error_reply(it: &Error) -> Option<&Reply> {
    Error::reply(it)
}
fn error_may_have_run(it: &Error) -> bool {
    Error::may_have_run(it)
}
fn error_needs_login(it: &Error) -> bool {
    Error::needs_login(it)
}
fn error_with_server(it: Error, server: impl Into<String>) -> Error {
    Error::with_server(it, server)
}
fn error_with_tool(it: Error, tool: impl Into<String>) -> Error {
    Error::with_tool(it, tool)
}
fn error_with_code(it: Error, code: i64, data: Option<Value>) -> Error {
    Error::with_code(it, code, data)
}
fn error_with_reply(it: Error, reply: Reply) -> Error {
    Error::with_reply(it, reply)
}
fn error_with_may_have_run(it: Error, may_have_run: bool) -> Error {
    Error::with_may_have_run(it, may_have_run)
}
fn error_with_needs_login(it: Error) -> Error {
    Error::with_needs_login(it)
}

fn mock_new<C: Bindings>() -> Mock<C> {
    Mock::new()
}
fn mock_client<C: Bindings>(it: &Mock<C>) -> C {
    Mock::client(it)
}
fn mock_server<C: Bindings>(it: &Mock<C>) -> Server {
    Mock::server(it)
}
fn mock_on_tool<'s, C: Bindings>(it: &'s Mock<C>, name: &str) -> Stub<'s, Reply> {
    Mock::on_tool(it, name)
}
fn mock_calls<C: Bindings>(it: &Mock<C>) -> Vec<ReceivedCall> {
    Mock::calls(it)
}

fn received_call_tool(it: &ReceivedCall) -> &str {
    ReceivedCall::tool(it)
}
fn received_call_arguments(it: &ReceivedCall) -> &Value {
    ReceivedCall::arguments(it)
}
fn received_call_meta(it: &ReceivedCall) -> &Value {
    ReceivedCall::meta(it)
}

fn stub_returns<'a, O>(it: Stub<'a, O>, output: O)
where
    O: Serialize + 'static,
{
    Stub::returns(it, output)
}
fn stub_fails<'a, O>(it: Stub<'a, O>, message: impl Into<String>) {
    Stub::fails(it, message)
}
fn stub_replies<'a, O>(it: Stub<'a, O>, reply: Reply) {
    Stub::replies(it, reply)
}
fn stub_answers<'a, O>(
    it: Stub<'a, O>,
    answer: impl FnMut(&Value) -> Result<O, String> + Send + 'static,
) where
    O: Serialize + 'static,
{
    Stub::answers(it, answer)
}

fn server_oauth(it: Server, oauth: OAuth) -> Server {
    Server::oauth(it, oauth)
}
fn server_oauth_overrides(it: Server, oauth: OAuth) -> Server {
    Server::oauth_overrides(it, oauth)
}
async fn server_login(it: &Server) -> Result<(), Error> {
    Server::login(it).await
}
async fn server_logout(it: &Server) -> Result<bool, Error> {
    Server::logout(it).await
}
fn server_http(url: impl Into<String>) -> Server {
    Server::http(url)
}
fn server_sse(url: impl Into<String>) -> Server {
    Server::sse(url)
}
fn server_stdio(command: impl AsRef<OsStr>) -> Server {
    Server::stdio(command)
}
fn server_from_config(path: impl AsRef<Path>, name: impl Into<String>) -> Server {
    Server::from_config(path, name)
}
fn server_name(it: Server, name: impl Into<String>) -> Server {
    Server::name(it, name)
}
fn server_arg(it: Server, arg: impl AsRef<OsStr>) -> Server {
    Server::arg(it, arg)
}
fn server_args(it: Server, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Server {
    Server::args(it, args)
}
fn server_env(it: Server, name: impl Into<String>, value: impl AsRef<OsStr>) -> Server {
    Server::env(it, name, value)
}
fn server_cwd(it: Server, path: impl AsRef<Path>) -> Server {
    Server::cwd(it, path)
}
fn server_inherit_env(it: Server, inherit: bool) -> Server {
    Server::inherit_env(it, inherit)
}
fn server_header(it: Server, name: impl Into<String>, value: impl Into<String>) -> Server {
    Server::header(it, name, value)
}
fn server_bearer(it: Server, token: impl Into<String>) -> Server {
    Server::bearer(it, token)
}
fn server_bearer_with<F, E>(
    it: Server,
    token: impl Fn(Option<String>) -> F + Send + Sync + 'static,
) -> Server
where
    F: Future<Output = Result<String, E>> + Send + 'static,
    E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
{
    Server::bearer_with(it, token)
}
fn server_timeout(it: Server, timeout: Duration) -> Server {
    Server::timeout(it, timeout)
}
fn server_connect_timeout(it: Server, timeout: Duration) -> Server {
    Server::connect_timeout(it, timeout)
}
fn server_reconnect(it: Server, reconnect: bool) -> Server {
    Server::reconnect(it, reconnect)
}
fn server_retries(it: Server, retries: u32) -> Server {
    Server::retries(it, retries)
}
fn server_retry_read_only(it: Server, retry: bool) -> Server {
    Server::retry_read_only(it, retry)
}
fn server_idle_timeout(it: Server, timeout: Duration) -> Server {
    Server::idle_timeout(it, timeout)
}
fn server_max_in_flight(it: Server, calls: usize) -> Server {
    Server::max_in_flight(it, calls)
}
fn server_children(it: Server, children: usize) -> Server {
    Server::children(it, children)
}
fn server_max_message_bytes(it: Server, bytes: usize) -> Server {
    Server::max_message_bytes(it, bytes)
}
fn server_max_users(it: Server, users: usize) -> Server {
    Server::max_users(it, users)
}
fn server_user_idle_timeout(it: Server, timeout: Duration) -> Server {
    Server::user_idle_timeout(it, timeout)
}
fn server_keep_alive(it: Server, keep_alive: bool) -> Server {
    Server::keep_alive(it, keep_alive)
}
fn server_era(it: Server, era: Era) -> Server {
    Server::era(it, era)
}
fn server_client_info(it: Server, name: impl Into<String>, version: impl Into<String>) -> Server {
    Server::client_info(it, name, version)
}
fn server_intent(it: Server, intent: impl Into<String>) -> Server {
    Server::intent(it, intent)
}
fn server_intent_with(
    it: Server,
    intent: impl Fn(&str, &Map<String, Value>) -> Option<String> + Send + Sync + 'static,
) -> Server {
    Server::intent_with(it, intent)
}
fn server_on_elicitation<F>(
    it: Server,
    handler: impl Fn(Elicitation) -> F + Send + Sync + 'static,
) -> Server
where
    F: Future<Output = Answer> + Send + 'static,
{
    Server::on_elicitation(it, handler)
}
fn server_verify(it: Server, verify: Verify) -> Server {
    Server::verify(it, verify)
}
fn server_expect_tools(it: Server, manifest: Manifest) -> Server {
    Server::expect_tools(it, manifest)
}

fn oauth_new() -> OAuth {
    OAuth::new()
}
fn oauth_client_id(it: OAuth, id: impl Into<String>) -> OAuth {
    OAuth::client_id(it, id)
}
fn oauth_client_secret(it: OAuth, secret: impl Into<String>) -> OAuth {
    OAuth::client_secret(it, secret)
}
fn oauth_client_metadata_url(it: OAuth, url: impl Into<String>) -> OAuth {
    OAuth::client_metadata_url(it, url)
}
fn oauth_scopes(it: OAuth, scopes: impl IntoIterator<Item = impl Into<String>>) -> OAuth {
    OAuth::scopes(it, scopes)
}
fn oauth_client_credentials(it: OAuth) -> OAuth {
    OAuth::client_credentials(it)
}
fn oauth_callback_port(it: OAuth, port: u16) -> OAuth {
    OAuth::callback_port(it, port)
}
fn oauth_redirect_uri(it: OAuth, uri: impl Into<String>) -> OAuth {
    OAuth::redirect_uri(it, uri)
}
fn oauth_store_dir(it: OAuth, folder: impl AsRef<Path>) -> OAuth {
    OAuth::store_dir(it, folder)
}
fn oauth_store(it: OAuth, store: impl TokenStore) -> OAuth {
    OAuth::store(it, store)
}
fn oauth_interactive(it: OAuth, interactive: bool) -> OAuth {
    OAuth::interactive(it, interactive)
}
fn oauth_browser<F, E>(it: OAuth, show: impl Fn(String) -> F + Send + Sync + 'static) -> OAuth
where
    F: Future<Output = Result<Option<String>, E>> + Send + 'static,
    E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
{
    OAuth::browser(it, show)
}
fn oauth_login_timeout(it: OAuth, timeout: Duration) -> OAuth {
    OAuth::login_timeout(it, timeout)
}
fn oauth_resource_on_refresh(it: OAuth, send: bool) -> OAuth {
    OAuth::resource_on_refresh(it, send)
}

fn content_as_text(it: &Content) -> Option<&str> {
    Content::as_text(it)
}

fn reply_from_json(result: Value) -> Reply {
    Reply::from_json(result)
}
fn reply_from_text(text: impl Into<String>) -> Reply {
    Reply::from_text(text)
}
fn reply_text(it: &Reply) -> String {
    Reply::text(it)
}
fn reply_json<T: DeserializeOwned>(it: &Reply) -> Result<T, Error> {
    Reply::json(it)
}
fn reply_structured(it: &Reply) -> Option<&Value> {
    Reply::structured(it)
}
fn reply_content(it: &Reply) -> &[Content] {
    Reply::content(it)
}
fn reply_is_error(it: &Reply) -> bool {
    Reply::is_error(it)
}
fn reply_as_json(it: &Reply) -> &str {
    Reply::as_json(it)
}

fn integer_as_i64(it: Integer) -> Option<i64> {
    Integer::as_i64(it)
}
fn integer_as_u64(it: Integer) -> Option<u64> {
    Integer::as_u64(it)
}

fn number_as_integer(it: Number) -> Option<Integer> {
    Number::as_integer(it)
}
fn number_as_f64(it: Number) -> f64 {
    Number::as_f64(it)
}

fn object_as_value(it: &Object) -> &Value {
    Object::as_value(it)
}
