//! `monitor-ctl`.

mod docker;
mod ollama;
mod status;
