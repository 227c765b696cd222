//! The command line: parses it, runs one verb, and gives the exit status.

mod args;
mod call;
mod drift;
mod learn;
mod list;
mod login;
mod recordings;
mod replay;
mod target;

use std::env;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use args::{Cli, Verb};

use crate::error::{Error, Result};
use crate::files::{self, Asking};
use crate::options::Options;
use crate::project::Project;
use crate::terminal::STDOUT_FAILURE;
use crate::verb::{CommandContext, Status};

/// The whole of the program's `main`.
pub fn run_command() -> ExitCode {
    let mut arguments: Vec<_> = env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mcp-bindgen") {
        arguments.remove(1);
    }
    let cli = Cli::parse_from(arguments);
    let options = cli.global.apply();
    let terminal = options.terminal;
    let status = run(cli.verb, options).and_then(|status| match STDOUT_FAILURE.get() {
        Some(error) => Err(Error::new(format!("cannot write the result: {error}"))),
        None => Ok(status),
    });
    match status {
        Ok(Status::Fine) => ExitCode::SUCCESS,
        Ok(Status::Finding) => ExitCode::from(1),
        Err(error) => {
            error
                .messages()
                .iter()
                .for_each(|message| terminal.error(message));
            ExitCode::from(2)
        }
    }
}

fn run(verb: Verb, options: Options) -> Result<Status> {
    // The gateway keeps a log of its own.
    #[cfg(feature = "gateway")]
    let is_serving = matches!(verb, Verb::Gateway(crate::gateway::Verb::Serve(_)));
    #[cfg(not(feature = "gateway"))]
    let is_serving = false;
    if !is_serving {
        crate::warnings::show(options.terminal);
    }
    let write_files = |options, asking| {
        let context = CommandContext::find(options);
        let outcome = files::run(context.project()?, &context.options, asking)?;
        Ok(Status::finding_if(!outcome.stale().is_empty()))
    };
    match verb {
        Verb::Sync {
            declaration: Some(text),
            ..
        } => {
            let project = Project::of_declaration(&text, &options);
            drift::sync(&CommandContext { options, project }, &[])
        }
        Verb::Sync { names, .. } => drift::sync(&CommandContext::find(options), &names),
        Verb::Check {
            names,
            replay,
            report,
        } => drift::check(&CommandContext::find(options), &names, &replay, &report),
        Verb::Learn { files, proposals } => {
            learn::learn(&CommandContext::find(options), &files, proposals.as_deref())
        }
        Verb::Diff { old, new, report } => drift::diff(&old, &new, &report, options.terminal),
        Verb::Generate { files } => write_files(files.apply(options), Asking::Always),
        Verb::Ensure {
            files,
            max_age,
            no_regenerate,
        } => {
            let options = Options {
                regenerate: !no_regenerate,
                ..files.apply(options)
            };
            write_files(options.max_age(max_age), Asking::WhenDue)
        }
        Verb::List(args) => list::list(&CommandContext::find(options), &args),
        Verb::Call(call) => call::call(&CommandContext::find(options), &call),
        Verb::Login { name } => login::login(&CommandContext::find(options), &name),
        Verb::Logout { name } => login::logout(&CommandContext::find(options), &name),
        Verb::Completions { shell } => {
            options.terminal.text(&completions(shell));
            Ok(Status::Fine)
        }
        #[cfg(feature = "gateway")]
        Verb::Gateway(verb) => {
            let context = CommandContext::find(options);
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            let runtime = runtime.enable_all().build().map_err(Error::new)?;
            let status = runtime.block_on(verb.run(&context));
            // A read of stdin cannot be cancelled, and must not keep the program alive.
            runtime.shutdown_background();
            status
        }
    }
}

fn completions(shell: Shell) -> String {
    const PROGRAM: &str = "cargo-mcp-bindgen";
    // clap's bash script completes no verb's flags if the program's name has a hyphen.
    let name = if shell == Shell::Bash {
        PROGRAM.replace('-', "_")
    } else {
        PROGRAM.into()
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), &name, &mut script);
    String::from_utf8_lossy(&script).replace(&format!(" {name}\n"), &format!(" {PROGRAM}\n"))
}
