mod config;
mod guard;
mod household;
mod manual;
mod network;
mod phrasing;
mod reads;
mod writes;
