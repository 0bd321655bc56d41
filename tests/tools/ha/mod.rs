mod config;
mod guard;
mod household;
mod manual;
mod network;
mod reads;
mod writes;
