local text = {}

function text.fit(s, width, align)
  local spare = width - #s
  if spare < 0 then return s:sub(1, width - 1) .. "~" end
  if align == "right" then return (" "):rep(spare) .. s end
  if align == "centre" then
    return (" "):rep(spare // 2) .. s .. (" "):rep(spare - spare // 2)
  end
  return s .. (" "):rep(spare)
end

function text.wrap(s, width)
  local lines, line = {}, nil
  for word in s:gmatch("%S+") do
    if not line then
      line = word
    elseif #line + 1 + #word <= width then
      line = line .. " " .. word
    else
      lines[#lines + 1] = line
      line = word
    end
  end
  lines[#lines + 1] = line
  return lines
end

function text.expand(template, values)
  return (template:gsub("%${(%w+)}", function(name) return tostring(values[name]) end))
end

function text.title(s)
  return (s:gsub("(%l)(%w*)", function(head, tail) return head:upper() .. tail end))
end

return text
