//! The names of `mcp-bindgen-bridge`.

use std::fmt::Debug;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use futures::Stream;
use mcp_bindgen::{
    Bindings, Call, Connection, Era, Error, Manifest, Map, Progress, Reply, Server, State, Value,
};
use mcp_bindgen_bridge::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite};

implement!(Send + Sync + Clone + Debug: ConfigEntry, Context, Directory, FullText, Gateway, Group, Hit, HttpService, Listing, Management, Mount, Parameter<'static>, Probe, Registry, Tool);
implement!(Default: Context, Directory, FullText, Management, Registry);
implement!(Serialize: Group, Listing);
implement!(Ranker<Index = FullTextIndex>: FullText);
implement!(From<Server> + From<Connection> + for<'a> From<&'a Connection>: Mount);

async fn probed(server: Server) {
    let _: Result<(Era, Manifest), (Option<Era>, Error)> = match probe(server).await {
        Probe::Server { era, manifest, .. } => Ok((era, manifest)),
        Probe::Locked { era, error, .. } => Err((era, error)),
        Probe::Failed(error) => Err((None, error)),
        _ => return,
    };
}

struct Own;

impl Ranker for Own {
    type Index = usize;

    async fn index(&self, tools: &[Tool]) -> Result<usize, Error> {
        Ok(tools.len())
    }

    async fn score(&self, index: &usize, _: &str) -> Result<Vec<f32>, Error> {
        Ok(vec![0.0; *index])
    }
}

fn context_new() -> Context {
    Context::new()
}
fn context_with_user(it: Context, id: impl AsRef<str>) -> Context {
    Context::with_user(it, id)
}
fn context_with_intent(it: Context, intent: impl Into<String>) -> Context {
    Context::with_intent(it, intent)
}
fn context_with_meta(it: Context, key: impl Into<String>, value: impl Into<Value>) -> Context {
    Context::with_meta(it, key, value)
}
fn context_on_progress(
    it: Context,
    listener: impl Fn(Progress) + Send + Sync + 'static,
) -> Context {
    Context::on_progress(it, listener)
}
fn context_user(it: &Context) -> Option<&str> {
    Context::user(it)
}
fn context_intent(it: &Context) -> Option<&str> {
    Context::intent(it)
}
fn context_meta(it: &Context) -> &Map<String, Value> {
    Context::meta(it)
}
fn context_report(it: &Context, progress: Progress) {
    Context::report(it, progress)
}
fn context_pass_to<T>(it: Context, call: Call<T>) -> Call<T> {
    Context::pass_to(it, call)
}

fn config_entry_as_json(it: &ConfigEntry) -> &Value {
    ConfigEntry::as_json(it)
}
fn config_entry_variables(it: &ConfigEntry) -> impl Iterator<Item = (&str, &str)> {
    ConfigEntry::variables(it)
}
fn config_entry_package_source(it: &ConfigEntry) -> Option<&str> {
    ConfigEntry::package_source(it)
}

fn listing_name(it: &Listing) -> &str {
    Listing::name(it)
}
fn listing_title(it: &Listing) -> Option<&str> {
    Listing::title(it)
}
fn listing_description(it: &Listing) -> &str {
    Listing::description(it)
}
fn listing_version(it: &Listing) -> &str {
    Listing::version(it)
}
fn listing_is_deprecated(it: &Listing) -> bool {
    Listing::is_deprecated(it)
}
fn listing_urls(it: &Listing) -> Vec<&str> {
    Listing::urls(it)
}
fn listing_packages(it: &Listing) -> Vec<(&str, &str)> {
    Listing::packages(it)
}
fn listing_config_entry(it: &Listing) -> Result<ConfigEntry, Error> {
    Listing::config_entry(it)
}

fn directory_new(url: &str) -> Result<Directory, Error> {
    Directory::new(url)
}
fn directory_timeout(it: Directory, timeout: Duration) -> Directory {
    Directory::timeout(it, timeout)
}
async fn directory_search(
    it: &Directory,
    words: &str,
    limit: usize,
) -> Result<Vec<Listing>, Error> {
    Directory::search(it, words, limit).await
}
async fn directory_server(it: &Directory, name: &str) -> Result<Listing, Error> {
    Directory::server(it, name).await
}

fn http_listener_address(it: &HttpListener) -> SocketAddr {
    HttpListener::address(it)
}
fn http_listener_url(it: &HttpListener) -> String {
    HttpListener::url(it)
}
async fn http_listener_serve(it: HttpListener, shutdown: impl Future<Output = ()>) {
    HttpListener::serve(it, shutdown).await
}

fn http_service_drain(it: &HttpService) {
    HttpService::drain(it)
}

fn gateway_new(registry: Registry) -> Gateway {
    Gateway::new(registry)
}
fn gateway_name(it: Gateway, name: impl Into<String>) -> Gateway {
    Gateway::name(it, name)
}
fn gateway_version(it: Gateway, version: impl Into<String>) -> Gateway {
    Gateway::version(it, version)
}
fn gateway_id(it: Gateway, id: impl Into<String>) -> Gateway {
    Gateway::id(it, id)
}
fn gateway_instructions(it: Gateway, instructions: impl Into<String>) -> Gateway {
    Gateway::instructions(it, instructions)
}
fn gateway_separator(it: Gateway, separator: impl Into<String>) -> Gateway {
    Gateway::separator(it, separator)
}
fn gateway_expose(it: Gateway, pattern: impl AsRef<str>) -> Gateway {
    Gateway::expose(it, pattern)
}
fn gateway_expose_category(it: Gateway, category: impl Into<String>) -> Gateway {
    Gateway::expose_category(it, category)
}
fn gateway_hide(it: Gateway, pattern: impl AsRef<str>) -> Gateway {
    Gateway::hide(it, pattern)
}
fn gateway_deny_prefix(it: Gateway, prefix: impl AsRef<str>) -> Gateway {
    Gateway::deny_prefix(it, prefix)
}
fn gateway_max_depth(it: Gateway, gateways: usize) -> Gateway {
    Gateway::max_depth(it, gateways)
}
fn gateway_compact(it: Gateway, is_compact: bool) -> Gateway {
    Gateway::compact(it, is_compact)
}
fn gateway_require_intent(it: Gateway, is_required: bool) -> Gateway {
    Gateway::require_intent(it, is_required)
}
fn gateway_manage(it: Gateway, management: Management) -> Gateway {
    Gateway::manage(it, management)
}
fn gateway_token(it: Gateway, token: impl Into<String>) -> Gateway {
    Gateway::token(it, token)
}
fn gateway_allow_host(it: Gateway, host: impl Into<String>) -> Gateway {
    Gateway::allow_host(it, host)
}
fn gateway_allow_origin(it: Gateway, origin: impl Into<String>) -> Gateway {
    Gateway::allow_origin(it, origin)
}
fn gateway_max_body_bytes(it: Gateway, bytes: usize) -> Gateway {
    Gateway::max_body_bytes(it, bytes)
}
fn gateway_start_wait(it: Gateway, wait: Duration) -> Gateway {
    Gateway::start_wait(it, wait)
}
fn gateway_drain_timeout(it: Gateway, timeout: Duration) -> Gateway {
    Gateway::drain_timeout(it, timeout)
}
async fn gateway_serve_stdio(it: Gateway, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
    Gateway::serve_stdio(it, shutdown).await
}
async fn gateway_serve_streams(
    it: Gateway,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    Gateway::serve_streams(it, input, output, shutdown).await
}
fn gateway_service(it: Gateway) -> Result<HttpService, Error> {
    Gateway::service(it)
}
async fn gateway_bind(it: Gateway, address: SocketAddr) -> Result<HttpListener, Error> {
    Gateway::bind(it, address).await
}

fn management_new() -> Management {
    Management::new()
}
fn management_allow_host(it: Management, host: impl Into<String>) -> Management {
    Management::allow_host(it, host)
}
fn management_allow_command(
    it: Management,
    words: impl IntoIterator<Item = impl Into<String>>,
) -> Management {
    Management::allow_command(it, words)
}
fn management_save_to(it: Management, file: impl Into<PathBuf>) -> Management {
    Management::save_to(it, file)
}
fn management_directory(it: Management, directory: Directory) -> Management {
    Management::directory(it, directory)
}

fn group_name(it: &Group) -> &str {
    Group::name(it)
}
fn group_address(it: &Group) -> &str {
    Group::address(it)
}
fn group_path(it: &Group) -> String {
    Group::path(it)
}
fn group_version(it: &Group) -> Option<&str> {
    Group::version(it)
}
fn group_description(it: &Group) -> Option<&str> {
    Group::description(it)
}
fn group_state(it: &Group) -> State {
    Group::state(it)
}
fn group_error(it: &Group) -> Option<&Error> {
    Group::error(it)
}
fn group_tools(it: &Group) -> &[String] {
    Group::tools(it)
}
fn group_skipped(it: &Group) -> &[String] {
    Group::skipped(it)
}
fn group_groups(it: &Group) -> &[Group] {
    Group::groups(it)
}
fn group_calls(it: &Group) -> u64 {
    Group::calls(it)
}
fn group_errors(it: &Group) -> u64 {
    Group::errors(it)
}

fn registry_new() -> Registry {
    Registry::new()
}
fn registry_with_ranker(ranker: impl Ranker) -> Registry {
    Registry::with_ranker(ranker)
}
fn registry_add(it: &Registry, tool: Tool) -> Result<(), Error> {
    Registry::add(it, tool)
}
async fn registry_mount(it: &Registry, mount: impl Into<Mount>) -> Result<Group, Error> {
    Registry::mount(it, mount).await
}
fn registry_mount_in_background(it: &Registry, mount: impl Into<Mount>) -> Result<String, Error> {
    Registry::mount_in_background(it, mount)
}
async fn registry_settled(it: &Registry) {
    Registry::settled(it).await
}
fn registry_nest(it: &Registry, address: &str, registry: &Registry) -> Result<(), Error> {
    Registry::nest(it, address, registry)
}
fn registry_remove(it: &Registry, address: &str) -> bool {
    Registry::remove(it, address)
}
fn registry_tools(it: &Registry) -> Vec<Tool> {
    Registry::tools(it)
}
fn registry_tool(it: &Registry, address: &str) -> Option<Tool> {
    Registry::tool(it, address)
}
fn registry_describe(it: &Registry, address: &str) -> Option<Group> {
    Registry::describe(it, address)
}
async fn registry_call(
    it: &Registry,
    address: &str,
    arguments: impl Serialize,
    context: Context,
) -> Result<Reply, Error> {
    Registry::call(it, address, arguments, context).await
}
async fn registry_search(it: &Registry, query: &str, limit: usize) -> Result<Vec<Hit>, Error> {
    Registry::search(it, query, limit).await
}
fn registry_changes(it: &Registry) -> impl Stream<Item = ()> + Send + Unpin + use<> {
    Registry::changes(it)
}

fn mount_new(server: impl Into<Mount>) -> Mount {
    Mount::new(server)
}
fn mount_client<B: Bindings>(client: &B) -> Mount {
    Mount::client(client)
}
fn mount_name(it: Mount, name: impl Into<String>) -> Mount {
    Mount::name(it, name)
}
fn mount_version(it: Mount, version: impl Into<String>) -> Mount {
    Mount::version(it, version)
}
fn mount_description(it: Mount, description: impl Into<String>) -> Mount {
    Mount::description(it, description)
}
fn mount_prefix(it: Mount, prefix: impl Into<String>) -> Mount {
    Mount::prefix(it, prefix)
}
fn mount_category(it: Mount, category: impl AsRef<str>) -> Mount {
    Mount::category(it, category)
}
fn mount_allow(it: Mount, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Mount {
    Mount::allow(it, patterns)
}
fn mount_deny(it: Mount, patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Mount {
    Mount::deny(it, patterns)
}
fn mount_filter(
    it: Mount,
    admits: impl Fn(&mcp_bindgen::Tool) -> bool + Send + Sync + 'static,
) -> Mount {
    Mount::filter(it, admits)
}
fn mount_timeout(it: Mount, timeout: Duration) -> Mount {
    Mount::timeout(it, timeout)
}
fn mount_retries(it: Mount, retries: u32) -> Mount {
    Mount::retries(it, retries)
}
fn mount_per_user(it: Mount) -> Mount {
    Mount::per_user(it)
}
fn mount_bearer_with<F, E>(
    it: Mount,
    token: impl Fn(Option<String>) -> F + Send + Sync + 'static,
) -> Mount
where
    F: Future<Output = Result<String, E>> + Send + 'static,
    E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
{
    Mount::bearer_with(it, token)
}
fn mount_share_url(it: Mount) -> Mount {
    Mount::share_url(it)
}

fn full_text_new() -> FullText {
    FullText::new()
}
fn full_text_synonym(it: FullText, said: &str, meant: &str) -> FullText {
    FullText::synonym(it, said, meant)
}

fn hit_tool(it: &Hit) -> &Tool {
    Hit::tool(it)
}
fn hit_score(it: &Hit) -> f32 {
    Hit::score(it)
}

fn tool_local<A, F, R>(
    name: impl Into<String>,
    function: impl Fn(A, Context) -> F + Send + Sync + 'static,
) -> Tool
where
    A: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<R, Box<dyn std::error::Error + Send + Sync>>> + Send + 'static,
    R: Serialize + 'static,
{
    Tool::local(name, function)
}
fn tool_with_description(it: Tool, description: impl Into<String>) -> Tool {
    Tool::with_description(it, description)
}
fn tool_with_input_schema(it: Tool, schema: impl Into<Value>) -> Tool {
    Tool::with_input_schema(it, schema)
}
fn tool_with_output_schema(it: Tool, schema: impl Into<Value>) -> Tool {
    Tool::with_output_schema(it, schema)
}
fn tool_with_category(it: Tool, category: impl AsRef<str>) -> Tool {
    Tool::with_category(it, category)
}
fn tool_with_read_only_hint(it: Tool, hint: bool) -> Tool {
    Tool::with_read_only_hint(it, hint)
}
fn tool_with_destructive_hint(it: Tool, hint: bool) -> Tool {
    Tool::with_destructive_hint(it, hint)
}
fn tool_with_idempotent_hint(it: Tool, hint: bool) -> Tool {
    Tool::with_idempotent_hint(it, hint)
}
fn tool_with_open_world_hint(it: Tool, hint: bool) -> Tool {
    Tool::with_open_world_hint(it, hint)
}
fn tool_name(it: &Tool) -> &str {
    Tool::name(it)
}
fn tool_address(it: &Tool) -> &str {
    Tool::address(it)
}
fn tool_title(it: &Tool) -> Option<&str> {
    Tool::title(it)
}
fn tool_description(it: &Tool) -> &str {
    Tool::description(it)
}
fn tool_category(it: &Tool) -> Option<&str> {
    Tool::category(it)
}
fn tool_input_schema(it: &Tool) -> &Value {
    Tool::input_schema(it)
}
fn tool_output_schema(it: &Tool) -> Option<&Value> {
    Tool::output_schema(it)
}
fn tool_parameters(it: &Tool) -> Vec<Parameter<'_>> {
    Tool::parameters(it)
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
fn tool_as_json(it: &Tool) -> &Map<String, Value> {
    Tool::as_json(it)
}
async fn tool_call(it: &Tool, arguments: impl Serialize, context: Context) -> Result<Reply, Error> {
    Tool::call(it, arguments, context).await
}

fn parameter_name<'a>(it: &Parameter<'a>) -> &'a str {
    Parameter::name(it)
}
fn parameter_description<'a>(it: &Parameter<'a>) -> &'a str {
    Parameter::description(it)
}
fn parameter_schema<'a>(it: &Parameter<'a>) -> &'a Value {
    Parameter::schema(it)
}
fn parameter_is_required<'a>(it: &Parameter<'a>) -> bool {
    Parameter::is_required(it)
}
