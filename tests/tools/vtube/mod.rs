//! `vtube-ctl`.
