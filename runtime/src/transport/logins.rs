//! Keeps time limits, which are meant for servers, from cutting short a person who is logging in.

use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::{Error, background};

/// The logins of one connection.
#[derive(Default)]
pub(crate) struct Logins(watch::Sender<Status>);

#[derive(Default, Clone, Copy)]
struct Status {
    under_way: usize,
    last_ended: Option<Instant>,
}

impl Logins {
    /// Runs a login, and holds every time limit until it ends.
    pub(crate) async fn track<T>(
        &self,
        login: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.0.send_modify(|status| status.under_way += 1);
        let _under_way = UnderWay(self);
        login.await
    }

    pub(crate) fn has_ended_since(&self, start: Instant) -> bool {
        self.0.borrow().last_ended > Some(start)
    }

    /// The output of `work`, unless `deadline` passes first, and `allowance` since the last login.
    pub(crate) async fn until<T>(
        &self,
        deadline: Instant,
        allowance: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            output = work => Some(output),
            () = self.expiry(deadline, allowance) => None,
        }
    }

    async fn expiry(&self, mut deadline: Instant, allowance: Duration) {
        loop {
            background::sleep_until(deadline).await;
            // Boxed, since every call carries this future and few get here.
            let all_ended = async {
                let mut changes = self.0.subscribe();
                changes
                    .wait_for(|it| it.under_way == 0)
                    .await
                    .ok()?
                    .last_ended
            };
            let last_ended = Box::pin(all_ended).await;
            match last_ended.map(|ended| background::deadline_after(ended, allowance)) {
                Some(extended) if extended > deadline => deadline = extended,
                _ => return,
            }
        }
    }
}

/// Ends a login, also one that is dropped halfway.
struct UnderWay<'a>(&'a Logins);

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|status| {
            status.under_way -= 1;
            status.last_ended = Some(Instant::now());
        });
    }
}
