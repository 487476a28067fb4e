-- Makes a class from its default fields. Calling it with a table gives an instance.
return function(defaults)
  local class = {}
  local meta = { __index = class }
  return setmetatable(class, {
    __call = function(_, fields)
      for key, default in pairs(defaults) do
        if fields[key] == nil then
          fields[key] = type(default) == "table" and {} or default
        end
      end
      return setmetatable(fields, meta)
    end,
  })
end
