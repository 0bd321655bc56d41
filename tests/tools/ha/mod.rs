mod config;
mod guard;
mod manual;
mod network;
mod reads;
mod writes;
