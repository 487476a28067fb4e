-- Posts each line of a statement to the bank and to the account that a rule picks.
local accounts = require("accounts")
local csv = require("csv")
local values = require("values")

return function(bank, rules)
  local self = {}
  local by_name, seen = { [bank.name] = bank }, {}

  local function account(name)
    by_name[name] = by_name[name] or accounts.plain(name)
    return by_name[name]
  end

  local function classify(payee, amount)
    for _, rule in ipairs(rules) do
      if rule.applies(payee, amount) then return rule.account end
    end
    return "expenses:other"
  end

  function self.import(line)
    local fields = csv.split(line)
    if #fields ~= 4 then error("wrong number of fields", 0) end
    local reference, day, payee, sum = table.unpack(fields)
    if seen[reference] then error("duplicate", 0) end
    local date, bad_date = values.parse_date(day)
    local amount, bad_amount = values.parse_money(sum)
    if not (date and amount) then error(bad_date or bad_amount, 0) end
    bank.post(date, amount)
    account(classify(payee:lower(), amount)).post(date, -amount)
    seen[reference] = true
  end

  function self.accounts()
    local list = {}
    for _, each in pairs(by_name) do list[#list + 1] = each end
    table.sort(list, function(a, b) return a.name < b.name end)
    return list
  end

  return self
end
