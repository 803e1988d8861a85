package embed

var LoadOn = load
