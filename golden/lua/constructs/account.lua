local assert = assert

local Account = {}
Account.__index = Account

function Account.new(balance)
  return setmetatable({ balance = balance or 0 }, Account)
end

-- Adds to the balance, and gives the new one.
function Account:deposit(amount)
  assert(amount > 0, "nothing to deposit")
  self.balance = self.balance + amount
  return self.balance
end

return Account
