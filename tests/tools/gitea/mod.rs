//! `gitea-ctl`.

mod faults;
mod real;

use crate::support::Home;

fn home_at(url: &str, token: &str) -> Home {
    let mut home = Home::for_lab();
    home.set("GITEA_URL", url).set("GITEA_TOKEN", token);
    home
}
