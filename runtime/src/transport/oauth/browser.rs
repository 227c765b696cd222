//! The part of a login that the user does, in a browser.

use std::future::pending;
use std::io::{IsTerminal, Write, stderr, stdin};
use std::sync::Arc;

use futures_util::FutureExt;
use tokio::sync::{Mutex, MutexGuard};
use url::Url;

use super::callback::{Callback, Redirect};
use super::error::auth_error;
use super::paste;
use super::settings::Settings;
use crate::error::{Plain, chain};
use crate::server::oauth::Browser;
use crate::{Error, background};

/// Who started a login.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    /// The user, or the program on their behalf.
    Login,
    /// A call that the server refused.
    Refusal,
}

pub(super) fn is_available(settings: &Settings, trigger: Trigger) -> bool {
    settings.interactive.unwrap_or_else(|| {
        trigger == Trigger::Login || settings.browser.is_some() || is_at_terminal()
    })
}

fn is_at_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Makes logins that would share the terminal or a port take turns.
pub(super) async fn lock_terminal(settings: &Settings) -> Option<MutexGuard<'static, ()>> {
    static TERMINAL: Mutex<()> = Mutex::const_new(());

    let port = Url::parse(&settings.redirect_uri)
        .ok()
        .and_then(|it| it.port());
    if settings.browser.is_some() && port.is_none_or(|port| port == 0) {
        return None;
    }
    Some(TERMINAL.lock().await)
}

/// One trip to the login page and back.
pub(super) struct BrowserStep<'a> {
    settings: &'a Settings,
    pub(super) callback: Callback,
    may_read_input: bool,
}

impl<'a> BrowserStep<'a> {
    pub(super) async fn prepare(
        settings: &'a Settings,
        redirect_uri: &str,
        trigger: Trigger,
    ) -> Result<Self, Error> {
        Ok(Self {
            settings,
            callback: Callback::listen(redirect_uri).await?,
            // Only on Unix can a read be given up, which a program that goes on running needs.
            may_read_input: trigger == Trigger::Login || (cfg!(unix) && is_at_terminal()),
        })
    }

    /// Shows the user `page`, and waits for the redirect that has this `state`.
    pub(super) async fn run(self, page: &str, state: &str) -> Result<Redirect, Error> {
        let shown = async {
            let redirect = match &self.settings.browser {
                Some(browser) => show_with(browser, page, state).await?,
                None => self.show(page, state).await,
            };
            match redirect {
                Some(redirect) => Ok(redirect),
                None if self.callback.is_listening() => pending().await,
                None => Err(auth_error(
                    "the `redirect_uri` is not on this machine, and nobody gave the address that the browser ended at",
                )),
            }
        };
        let timeout = self.settings.login_timeout;
        tokio::select! {
            biased;
            redirect = self.callback.redirect(state) => Ok(redirect),
            redirect = shown => redirect,
            () = background::sleep(timeout) => {
                Err(auth_error(format!("nobody finished the login within {timeout:?}")).with_needs_login())
            }
        }
    }

    async fn show(&self, page: &str, state: &str) -> Option<Redirect> {
        let server = Plain(&self.settings.server_name);
        say(format_args!(
            "To log in to `{server}`, open this address in a browser:\n\n    {page}\n"
        ));
        let page = page.to_owned();
        // A browser in the terminal holds its thread, and with none the printed address serves.
        drop(std::thread::Builder::new().spawn(move || webbrowser::open(&page)));
        if !self.may_read_input {
            return None;
        }
        say(format_args!(
            "If the browser is on another machine, paste the address that it ends at here."
        ));
        loop {
            let line = paste::line().await?;
            match Redirect::parse(&line, state) {
                Some(redirect) => return Some(redirect),
                None if line.trim().is_empty() => {}
                None => say(format_args!(
                    "That is not the answer to this login. Paste the whole address, which starts with {}",
                    self.callback.redirect_uri
                )),
            }
        }
    }
}

async fn show_with(browser: &Browser, page: &str, state: &str) -> Result<Option<Redirect>, Error> {
    let (browser, page) = (Arc::clone(browser), page.to_owned());
    let address = background::run_apart(async move { browser(page).await }.boxed()).await;
    let address = address.unwrap_or_else(|| Err("it panicked".into()));
    let address =
        address.map_err(|error| auth_error(chain(&*error)).context("the browser step failed"))?;
    let foreign =
        || auth_error("the browser step gave an address that is not the answer to this login");
    address
        .map(|it| Redirect::parse(&it, state).ok_or_else(foreign))
        .transpose()
}

/// Unlike `eprintln!`, this bears a closed standard error.
fn say(line: std::fmt::Arguments<'_>) {
    drop(writeln!(stderr(), "{line}"));
}
