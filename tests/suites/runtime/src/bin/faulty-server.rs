//! The scriptable server, as a child process.

fn main() {
    test_servers::main();
}
