//! Keeping Ollama's models pinned, which a restart of Ollama or another program's request undoes.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use kit::env::Env;
use kit::settings::Settings;
use services::ollama;

const EVERY: Duration = Duration::from_secs(60);
/// Models that do not fit together push each other out, so after a failure the pause grows to this.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// Starts the thread, which ends with the process. It reports each fault when it first appears.
pub(super) fn start(env: Env) -> Receiver<kit::Error> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut pause, mut last) = (EVERY, None);
        loop {
            let warmed = Settings::load(env.clone()).and_then(|settings| ollama::keep_warm(&settings));
            let failure = warmed.as_deref().ok().and_then(ollama::failure);
            pause = if failure.is_some() { LONGEST_PAUSE.min(pause * 2) } else { EVERY };
            let fault = failure.or(warmed.err());
            if fault != last && fault.clone().is_some_and(|fault| sender.send(fault).is_err()) {
                return;
            }
            last = fault;
            std::thread::sleep(pause);
        }
    });
    receiver
}
