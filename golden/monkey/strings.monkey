let greet = fn(name) { "Hello, " + name + "!" };
puts(greet("wörld"), len(greet("wörld")));
puts(greet("a") == "Hello, a!", "a" != "a", "" == "b");
