//! What a command is, and how one is parsed, permitted and run.
//!
//! A command is defined once, as a [`Command`]. Parsing a command line gives an [`Invocation`]. Running that in a
//! [`Context`] passes the [`policy`] and the hooks, and returns a [`Response`].

mod act;
pub mod approval;
mod client_files;
mod console;
mod context;
mod definition;
pub mod detach;
mod files;
pub mod hooks;
mod invocation;
pub mod nested;
mod parse;
pub mod policy;
mod printer;
mod progress;
pub mod repeats;
mod response;
mod retry;
mod run;
pub mod series;
mod speaker;
mod speech;
mod table;
pub mod time;
pub mod timing;
pub mod view;
pub mod vocabulary;
mod zone;

pub use client_files::ClientFiles;
pub use console::{Console, Dialogue, NoConsole, Streams};
pub use context::{Context, Draft, Entry, Resumption, ScheduledRun, Tool, Tools};
pub use definition::{Command, Done, entry};
pub use files::{InputFile, OutputFile, takes_file};
pub use indicatif::ProgressBar;
pub use invocation::Invocation;
pub use parse::Parsed;
pub use printer::{Layout, Printer};
pub use response::{Metadata, Response};
pub use table::{Effect, Trait};
pub use zone::{HouseLocation, ZoneOption};
