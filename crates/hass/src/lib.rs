//! A Home Assistant client whose writes are guarded and verified.

pub mod names;
