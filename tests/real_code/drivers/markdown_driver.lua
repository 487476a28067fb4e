-- The library is written for Lua 5.1. Without setfenv its functions are globals.
setfenv, unpack = function() end, table.unpack
local markdown = require("markdown")

print(markdown([==[
Packing list
============

Bring *light* things, **dry** things and ***both***; leave `a < b && c` at home.
A café is 5 km away & opens at <b>nine</b>.

## Steps ##

1. Fold the tent
2. Count the pegs
    * long ones
    * short ones

- A loose item

- Another, with a [link](trail.html "The trail") and a [reference][map]

> Quoted advice
> > inside more advice
>
> ### with a heading

    for peg in bag do
    	count(<peg>)
    end

* * *

![A tent](tent.png) \*not emphasis\* and snake_case_words, ``a ` tick``.

<div class="note">
  Raw *markup* stays.
</div>

[map]: maps/north.html  "North"
]==]))

print(markdown("Windows\r\n-------\r\n\r\nline one  \r\nline two\r\n"))
print(markdown(""))
