package demo

import (
	"cmp"
	"net/http"
)

func (g *GitLab) tokenRoutes() {
	g.handle("GET /personal_access_tokens/self", func(c *call) any {
		return object{
			"id":         1,
			"name":       "demo (sample data)",
			"user_id":    c.signedIn()["id"],
			"scopes":     []string{"api", "admin_mode"},
			"active":     true,
			"revoked":    false,
			"created_at": c.actor[".joined"],
			"expires_at": date(c.now.AddDate(1, 0, 0)),
		}
	})
	for _, owner := range []string{inProject, inGroup} {
		route := owner + "/access_tokens"
		g.list(route, accessTokens)
		g.handle("POST "+route, newAccessToken)
		g.handle("GET "+route+"/{key}", func(c *call) any { return c.accessToken() })
		g.handle("DELETE "+route+"/{key}", func(c *call) any {
			c.accessToken()["revoked"] = true // it stays in the list
			return nil
		})
	}
}

func (c *call) accessToken() object {
	c.signedIn()
	return must(c.owner.list(".access_tokens"), "id", c.path("key"), "Token")
}

func accessTokens(c *call) []object {
	c.signedIn()
	state := c.param("state")
	return where(c.owner.list(".access_tokens"), func(token object) bool {
		return state == "" || token.is("active") == (state == "active")
	})
}

func newAccessToken(c *call) any {
	c.require("name scopes")
	id := c.nextID("Token")
	expiry := cmp.Or(c.param("expires_at"), date(c.now.AddDate(1, 0, 0)))
	if expiry < date(c.now) {
		panic(refuse(http.StatusBadRequest, "400 Bad request - Expiration date must be in the future"))
	}
	token := c.owner.add(".access_tokens", object{
		"id":           id,
		"name":         c.param("name"),
		"scopes":       c.params.strs("scopes"),
		"access_level": cmp.Or(c.params.num("access_level"), maintainerAccess),
		"user_id":      c.actor["id"],
		"created_at":   c.timestamp(),
		"expires_at":   expiry,
		"last_used_at": nil,
		"revoked":      false,
	})
	token["active"] = live(func() any { return !token.is("revoked") && expiry > date(c.now) })
	return token.with(object{"token": "glpat-" + hash("sample token", id)[:20]})
}
