mcp_bindgen::mcp_server!("tracker");

fn main() {
    let _ = tracker::list_issues().repo(7).call();
    let _ = tracker::list_issues().repo("a").per_page("20").call();
    let _ = tracker::list_issues().repo("a").state("open").call();
}
