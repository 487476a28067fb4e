-- Render a long Markdown document as HTML.

-- The library is written for Lua 5.1. With no setfenv its functions are globals.
setfenv, unpack = function() end, table.unpack
local markdown = require("markdown")

local SIZE = tonumber(arg[1]) or 10

local SECTION = [[
Chapter NUMBER
==========

Some *emphasis*, some **strong words**, `code < 3` and a [link](http://example.com/NUMBER "Title")
in a paragraph that runs over two lines & ends with a [reference][note].

## Steps

1. Measure the plank
2. Cut it to NUMBER centimetres
    * once along
    * once across

> A quotation with _stress_,
> on two lines.

    local indented = code(NUMBER)

* * *

[note]: http://example.com/notes

]]

local sections = {}
for i = 1, 20 do sections[i] = SECTION:gsub("NUMBER", tostring(i)) end
local document = table.concat(sections)

local bytes, html = 0, nil
for _ = 1, SIZE do
  html = markdown(document)
  bytes = bytes + #html
end
print(html)
print(bytes)
