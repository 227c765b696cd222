mcp_bindgen::mcp_server!("library");

fn main() {
    let _ = library::Prompts::shared().reminder().tone("kind").call();
    let _ = library::Resources::shared().book().shelf("a").page("1").call();
}
