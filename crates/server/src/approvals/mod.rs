//! Asking the owner before an agent opens something.
//!
//! The guard refuses such a write, and [`run`] then stores a [`Request`] and waits. The daemon gives each open request an
//! attendant, which sends it to the phones and records the answer. An approved request is carried out once: by the
//! command if that still waits, and otherwise by the attendant. All of them meet in the files of the [`RequestStore`].

mod ask;
mod attendant;
mod carry_out;
mod companion;
mod message;
mod ntfy;
mod request;
mod store;

pub use ask::{Patience, await_answer, run, run_within, submit};
pub(crate) use attendant::Attendants;
pub(crate) use carry_out::draft;
pub use request::{Ending, Request, State};
pub use store::{RequestStore, StoredCommand};
