//! What particular commands need of the house: calendars, lists, media, speech and the past.

pub mod assist;
pub mod calendar;
pub(crate) mod follow;
pub mod history;
pub mod media;
pub mod overview;
pub mod phones;
pub mod scenes;
pub mod speech;
pub mod todo;
pub mod weather;
