//! Verbs and flags. The doc comments are the help text.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::Styles;
use clap::{Args, ColorChoice, Parser, Subcommand};

use crate::options::Options;
use crate::terminal::{BOLD, GREEN};

/// Keeps the manifests behind `mcp_server!` true to their servers
#[derive(Debug, Parser)]
#[command(
    name = "cargo-mcp-bindgen",
    bin_name = "cargo mcp-bindgen",
    version,
    styles = Styles::styled().header(GREEN).usage(GREEN).literal(BOLD),
    after_help = "\
Examples:
  cargo mcp-bindgen sync           Write mcp/<name>.json for each declaration
  cargo mcp-bindgen check          Fail if a server has changed in a breaking way
  cargo mcp-bindgen list tracker   Show its tools and their Rust paths

Exit status: 0 fine; 1 a finding (breaking drift, stale files, a tool error); 2 could not do it."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) verb: Verb,
    #[command(flatten)]
    pub(super) global: Global,
}

#[derive(Debug, Subcommand)]
pub(super) enum Verb {
    /// Fetch and write manifests, and say what changed
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen sync
  cargo mcp-bindgen sync tracker --timeout 2m")]
    Sync {
        /// Only these servers
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// The input of one `mcp_server!`, which is how the macro asks for a missing manifest
        #[arg(
            long,
            hide = true,
            allow_hyphen_values = true,
            conflicts_with = "names"
        )]
        declaration: Option<String>,
    },
    /// Compare manifests with the live servers, and write nothing
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen check
  cargo mcp-bindgen check tracker --strict --json
  cargo mcp-bindgen check --replay recordings/tracker.jsonl")]
    Check {
        /// Only these servers
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// Also repeat these recordings' calls of read-only tools, and fail if a result no longer fits its type
        #[arg(long, value_name = "FILE", num_args = 1..)]
        replay: Vec<PathBuf>,
        #[command(flatten)]
        report: ReportArgs,
    },
    /// Learn result types from recordings, and propose templates for text
    #[command(after_help = "\
Examples:
  MCP_BINDGEN_RECORD=recordings cargo run    With the feature `record` of mcp-bindgen
  cargo mcp-bindgen learn recordings/*.jsonl")]
    Learn {
        /// The recordings
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Also write the proposed `results` and `fails` to this file, as JSON
        #[arg(long, value_name = "FILE")]
        proposals: Option<PathBuf>,
    },
    /// Compare two manifest files
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen diff old.json mcp/tracker.json
  cargo mcp-bindgen diff <(git show main:mcp/tracker.json) mcp/tracker.json")]
    Diff {
        /// The manifest that the program was built against
        old: PathBuf,
        /// What the server offers now
        new: PathBuf,
        #[command(flatten)]
        report: ReportArgs,
    },
    /// Fetch manifests, and write bindings and agent skills as files
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen generate
  cargo mcp-bindgen generate --config .vscode/mcp.json --output src/servers --no-skill
  cargo mcp-bindgen generate --offline --no-bindings")]
    Generate {
        #[command(flatten)]
        files: FileArgs,
    },
    /// Redo only the manifests, bindings and skills that are missing or stale
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen ensure --max-age 1day --quiet
  cargo mcp-bindgen ensure --no-regenerate --offline")]
    Ensure {
        #[command(flatten)]
        files: FileArgs,
        /// Ask a server only if it was last asked longer ago than this
        #[arg(long, value_name = "TIME", default_value = "1h", value_parser = age)]
        max_age: Duration,
        /// Write nothing; list what is stale, and exit with 1 if anything is
        #[arg(long)]
        no_regenerate: bool,
    },
    /// Show servers and tools with their Rust paths, or one tool's arguments
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen list
  cargo mcp-bindgen list tracker --json
  cargo mcp-bindgen list tracker get_issue")]
    List(ListArgs),
    /// Call one tool, and print its result
    #[command(after_help = r#"Examples:
  cargo mcp-bindgen call tracker create_issue title='It crashes' labels=bug labels=urgent
  cargo mcp-bindgen call tracker.get_issue id=1
  cargo mcp-bindgen call http://localhost:8080/mcp get_issue id=1
  cargo mcp-bindgen call tracker get_issue --args '{"id": 1}'
  cargo mcp-bindgen call tracker list_issues --args @query.json --learn"#)]
    Call(CallArgs),
    /// Log in to a server with OAuth, and keep the login for programs and later commands
    #[command(after_help = "\
With no browser on this machine, open the printed address elsewhere, and paste here the address
that the browser ends up at.

Examples:
  cargo mcp-bindgen login tracker
  cargo mcp-bindgen login tracker --callback-port 8976")]
    Login {
        /// The server
        name: String,
    },
    /// Forget a server's stored login
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen logout tracker")]
    Logout {
        /// The server
        name: String,
    },
    #[cfg(feature = "gateway")]
    #[command(flatten)]
    Gateway(crate::gateway::Verb),
    /// Print a shell's completion script
    #[command(after_help = "\
Examples:
  cargo mcp-bindgen completions bash > ~/.local/share/bash-completion/completions/cargo-mcp-bindgen
  cargo mcp-bindgen completions zsh > ~/.zfunc/_cargo-mcp-bindgen")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub(super) struct Global {
    /// Take servers from this MCP config file instead of .mcp.json
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Look only at this package of the workspace
    #[arg(short, long, global = true, value_name = "NAME")]
    package: Vec<String>,
    /// Find the workspace from this Cargo.toml
    #[arg(long, global = true, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Wait this long for a server, such as 30s
    #[arg(long, global = true, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
    /// Never open a browser; fail if a login is needed
    #[arg(long, global = true)]
    no_interactive: bool,
    /// Listen on this port for the browser's return from a login
    #[arg(long, global = true, value_name = "PORT")]
    callback_port: Option<u16>,
    /// Keep logins in this folder
    #[arg(long, global = true, value_name = "FOLDER")]
    oauth_store: Option<PathBuf>,
    /// Print no progress
    #[arg(short, long, global = true)]
    quiet: bool,
    /// List each rewording in a drift report, which otherwise counts them
    #[arg(long, global = true)]
    wording: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Debug, Args)]
pub(super) struct ReportArgs {
    /// Fail on any change, even to wording or to a tool that is not bound
    #[arg(long)]
    pub(super) strict: bool,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Debug, Args)]
pub(super) struct FileArgs {
    /// Write bindings here [default: each crate's src/mcp]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Write no bindings, for a crate that gets them from the macro
    #[arg(long, conflicts_with = "output")]
    no_bindings: bool,
    /// The path by which bindings name the runtime [default: ::mcp_bindgen]
    #[arg(long, value_name = "PATH")]
    runtime_import: Option<String>,
    /// Write skills here [default: the workspace's .claude/skills]
    #[arg(long, value_name = "FOLDER")]
    skills: Option<PathBuf>,
    /// Write no skills
    #[arg(long)]
    no_skill: bool,
    /// Have skills teach calls from the shell, not from Rust
    #[arg(long, conflicts_with = "no_skill")]
    shell_skills: bool,
    /// Ask no server; work from the manifests as they are
    #[arg(long)]
    offline: bool,
}

#[derive(Debug, Args)]
pub(super) struct ListArgs {
    /// Only this server: its name or URL, or SERVER.TOOL
    pub(super) name: Option<String>,
    /// Only this tool, with its arguments
    pub(super) tool: Option<String>,
    /// Send this header to a URL, as 'Name: value'
    #[arg(long, value_name = "HEADER", requires = "name")]
    pub(super) header: Vec<String>,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Debug, Args)]
pub(super) struct CallArgs {
    /// The server's name or URL, or SERVER.TOOL
    pub(super) name: String,
    /// The tool, then arguments: key=value, typed by the tool's schema, or key:=JSON
    #[arg(value_name = "TOOL AND ARGUMENTS")]
    pub(super) words: Vec<String>,
    /// Send this header to a URL, as 'Name: value'
    #[arg(long, value_name = "HEADER")]
    pub(super) header: Vec<String>,
    /// Save images and other binary results here [default: the working directory]
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "raw")]
    pub(super) output: Option<PathBuf>,
    /// The arguments: a JSON object, @FILE, or - for stdin
    #[arg(
        long,
        value_name = "JSON",
        default_value = "{}",
        allow_hyphen_values = true
    )]
    pub(super) args: String,
    /// Infer the result's type from the reply, and keep it in the manifest
    #[arg(long)]
    pub(super) learn: bool,
    /// Print JSON, even for text or a tool's error
    #[arg(long)]
    pub(super) json: bool,
    /// Print the whole result, as the server sent it
    #[arg(long)]
    pub(super) raw: bool,
}

impl Global {
    pub(super) fn apply(self) -> Options {
        match self.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        let mut options = Options {
            project: self.manifest_path,
            packages: self.package,
            config: self.config,
            timeout: self.timeout,
            interactive: !self.no_interactive,
            callback_port: self.callback_port,
            oauth_store: self.oauth_store,
            dotenv: true,
            ..Options::new()
        };
        options.terminal.quiet = self.quiet;
        options.terminal.lists_wording = self.wording;
        options
    }
}

impl FileArgs {
    pub(super) fn apply(self, options: Options) -> Options {
        Options {
            output: self.output,
            bindings: !self.no_bindings,
            runtime_import: self.runtime_import,
            skills: self.skills,
            skill: !self.no_skill,
            shell_skills: self.shell_skills,
            offline: self.offline,
            ..options
        }
    }
}

fn timeout(text: &str) -> Result<Duration, String> {
    mcp_bindgen_manifest::spec::parse_duration(text).ok_or_else(|| match text.parse::<u64>() {
        Ok(number @ 1..) => format!("a time needs its unit; write {number}s or {number}ms"),
        _ => "give a time above zero with its unit, such as 500ms, 30s or 2m".into(),
    })
}

fn age(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| "give a number and a unit, such as 500ms, 30s, 15m, 2h or 7days".into())
}
