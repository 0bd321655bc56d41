//! Telling that a command's caller has gone.
//!
//! Ctrl-C ends a command's own process. A command that runs in the daemon has to notice it, and stop by itself.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::{Kind, Result};

/// How often a long wait looks for an interrupt.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(250);

/// Says whether a command has to stop. By default it never has to.
#[derive(Clone, Default)]
pub struct Interrupt(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Interrupt {
    /// An interrupt that has happened once `has_happened` says so.
    pub fn when(has_happened: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(has_happened)))
    }

    /// Fails if the command has to stop.
    pub fn check(&self) -> Result<()> {
        if self.0.as_ref().is_some_and(|has_happened| has_happened()) {
            return Err(Kind::Failed.error("the command was interrupted"));
        }
        Ok(())
    }

    /// Waits for `time`, or until the command has to stop.
    pub fn sleep(&self, time: Duration) {
        let began = Instant::now();
        while began.elapsed() < time && self.check().is_ok() {
            std::thread::sleep(time.saturating_sub(began.elapsed()).min(CHECK_INTERVAL));
        }
    }
}
