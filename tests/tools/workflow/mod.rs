//! `workflow-ctl`.

mod faults;
mod real;

use crate::support::Home;

fn home_at(url: &str, key: &str) -> Home {
    let mut home = Home::for_lab();
    home.set("N8N_URL", url).set("N8N_API_KEY", key);
    home
}
