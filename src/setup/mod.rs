//! The commands that set homeai up on a machine, check it, and let a newcomer try it.

pub mod connect;
pub mod demo;
pub mod doctor;
pub mod install;
mod search_path;
