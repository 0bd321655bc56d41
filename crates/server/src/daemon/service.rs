//! The daemon as a service of the system: a launchd agent on macOS, a systemd user unit elsewhere.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use kit::env::Env;
use kit::{Error, Kind, Result, store};

use super::needs;

const IS_LAUNCHD: bool = cfg!(target_os = "macos");
const BOOTSTRAP_TRIES: u32 = 20;
const BOOTSTRAP_PAUSE: Duration = Duration::from_millis(500);

/// The service for one data folder.
pub struct Service {
    name: String,
    file: PathBuf,
    env: Env,
}

impl Service {
    /// The service for the current data folder.
    pub fn of(env: &Env) -> Self {
        let data = std::path::absolute(env.data_dir()).unwrap_or_default();
        let slug = language::names::fold(&data.to_string_lossy()).replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let ending = if data == Env::at(env.home()).data_dir() { String::new() } else { format!("-{slug}") };
        let (name, file) = if IS_LAUNCHD {
            let label = format!("com.homeai.daemon{ending}");
            (label.clone(), format!("Library/LaunchAgents/{label}.plist"))
        } else {
            let unit = format!("homeai{ending}.service");
            (unit.clone(), format!(".config/systemd/user/{unit}"))
        };
        Self { name, file: env.home().join(file), env: env.clone() }
    }

    /// The file that defines it.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Whether that file is there.
    pub fn is_installed(&self) -> bool {
        self.file.exists()
    }

    /// The environment that it runs in: no more than the folders that its file names.
    pub(super) fn env(&self) -> Env {
        let text = std::fs::read_to_string(&self.file).unwrap_or_default();
        let given = needs::paths(&self.env).filter(|(name, _)| text.contains(name));
        given.fold(Env::at(self.env.home()), |env, (name, value)| env.with(name, &value))
    }

    /// Sets it up to run `binary` from now on, and at every login.
    pub fn install(&self, binary: &Path) -> Result<()> {
        let variables: Vec<_> = needs::paths(&self.env).chain(search_path(&self.env)).collect();
        let binary = binary.to_string_lossy();
        let text = if IS_LAUNCHD { plist(&self.name, &binary, &variables) } else { unit(&binary, &variables) };
        let was_installed = self.is_installed();
        store::replace(&self.file, text.as_bytes())?;
        let started = if IS_LAUNCHD {
            // It is not loaded the first time. Otherwise launchd refuses the label until the old process has gone.
            let _ = manage(&["bootout", &format!("{}/{}", domain(), self.name)]);
            keep_trying(BOOTSTRAP_TRIES, BOOTSTRAP_PAUSE, || {
                manage(&["bootstrap", &domain(), &self.file.to_string_lossy()])
            })
        } else {
            [&["daemon-reload"][..], &["enable", &self.name], &["restart", &self.name]].into_iter().try_for_each(manage)
        };
        if started.is_err() && !was_installed {
            let _ = std::fs::remove_file(&self.file);
        }
        started
    }

    /// Stops it and takes its file away. Returns whether it was there.
    pub fn uninstall(&self) -> Result<bool> {
        if !self.is_installed() {
            return Ok(false);
        }
        // The file goes even if the service is not loaded, or its manager is not there.
        let _ = if IS_LAUNCHD {
            manage(&["bootout", &format!("{}/{}", domain(), self.name)])
        } else {
            manage(&["disable", "--now", &self.name])
        };
        std::fs::remove_file(&self.file).map(|()| true).map_err(|error| Error::file("remove", &self.file, error))
    }
}

/// The installer's `PATH`, for skills and hooks. A service would otherwise find only the system's own programs.
fn search_path(env: &Env) -> Option<(&'static str, String)> {
    let folders: Vec<_> = env.var("PATH")?.split(':').filter(|folder| folder.starts_with('/')).collect();
    (!folders.is_empty()).then(|| ("PATH", folders.join(":")))
}

fn keep_trying(tries: u32, pause: Duration, mut attempt: impl FnMut() -> Result<()>) -> Result<()> {
    for _ in 1..tries {
        if attempt().is_ok() {
            return Ok(());
        }
        std::thread::sleep(pause);
    }
    attempt()
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn manage(words: &[&str]) -> Result<()> {
    let (program, options) = if IS_LAUNCHD { ("launchctl", &[][..]) } else { ("systemctl", &["--user"][..]) };
    let why = match Command::new(program).args(options).args(words).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Kind::Failed
        .error(format!("`{program} {}` failed: {why}", words.join(" ")))
        .hint("adding a reminder or job still starts the daemon; to have it after a reboot, run `homeai daemon` from cron's @reboot"))
}

fn unit(binary: &str, variables: &[(&str, String)]) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace('\n', "\\n"))
    };
    let environment: String =
        variables.iter().map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")))).collect();
    format!(
        "[Unit]\nDescription=homeai reminders and jobs\nStartLimitIntervalSec=0\n\n\
         [Service]\nExecStart={} daemon\n{environment}Restart=always\nRestartSec=2\n\n\
         [Install]\nWantedBy=default.target\n",
        quoted(binary)
    )
}

fn plist(label: &str, binary: &str, variables: &[(&str, String)]) -> String {
    let string = |text: &str| {
        format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    let environment: String =
        variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
    // launchd stretches the timers of a background process.
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\"><dict>\n\
         <key>Label</key>{}\n<key>ProgramArguments</key><array>{}<string>daemon</string></array>\n\
         <key>EnvironmentVariables</key><dict>{environment}</dict>\n\
         <key>RunAtLoad</key><true/>\n<key>KeepAlive</key><true/>\n\
         <key>ProcessType</key><string>Interactive</string>\n</dict></plist>\n",
        string(label),
        string(binary)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_service_gets_the_absolute_folders_of_the_path() {
        let env = Env::at("/home").with("PATH", "/opt/homebrew/bin:.::/usr/bin");
        assert_eq!(search_path(&env), Some(("PATH", "/opt/homebrew/bin:/usr/bin".into())));
    }

    #[test]
    fn a_refused_start_is_tried_again_a_limited_number_of_times() {
        for (refusals, is_started) in [(2, true), (3, false)] {
            let mut answers = (0..refusals).map(|_| Err(Kind::Failed.error("busy")));
            assert_eq!(keep_trying(3, Duration::ZERO, || answers.next().unwrap_or(Ok(()))).is_ok(), is_started);
        }
    }

    #[test]
    fn paths_stay_text_in_both_formats() {
        let variables = [("HOMEAI_DATA_DIR", "/a \"b\"/100%<&".to_owned())];
        let unit = unit("/my bin/homeai", &variables);
        assert!(
            unit.contains(
                "ExecStart=\"/my bin/homeai\" daemon\nEnvironment=\"HOMEAI_DATA_DIR=/a \\\"b\\\"/100%%<&\"\n"
            ),
            "{unit}"
        );
        assert!(
            plist("x", "/homeai", &variables)
                .contains("<key>HOMEAI_DATA_DIR</key><string>/a \"b\"/100%&lt;&amp;</string>")
        );
    }
}
