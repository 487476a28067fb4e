-- Each account is a table of closures, which keep its balance private.
local accounts = {}

function accounts.plain(name)
  local self = { name = name }
  local balance, by_month = 0, {}

  function self.balance() return balance end

  function self.post(date, amount)
    local month = ("%d-%02d"):format(date.year, date.month)
    by_month[month] = (by_month[month] or 0) + amount
    balance = balance + amount
  end

  function self.busiest_month()
    local best, most = "never", 0
    for month, total in pairs(by_month) do
      local size = math.abs(total)
      if size > most or (size == most and month < best) then best, most = month, size end
    end
    return best
  end

  return self
end

function accounts.limited(name, overdraft)
  local self = accounts.plain(name)
  local post = self.post

  function self.post(date, amount)
    if self.balance() + amount < -overdraft then error("over the limit", 0) end
    post(date, amount)
  end

  return self
end

return accounts
