//! `gaze-ctl`.
