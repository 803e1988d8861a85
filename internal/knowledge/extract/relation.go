package extract

import (
	"slices"
	"strings"
	"sync"
)

// A Relation is what is known about a predicate. An unknown predicate has the
// zero Relation under its own name: its values add up.
type Relation struct {
	// Name is the predicate's usual spelling: "employer" is "works_at".
	Name string
	// Single relations hold one value at a time, so a newer one ends an older one.
	Single bool
	// Opposes names the relation that cannot hold of the same object.
	Opposes string
	// Preference relations belong in a profile.
	Preference bool
	// Lasting relations describe how someone is, rather than what happened once.
	Lasting bool
	// BetweenPeople relations have a person as their object.
	BetweenPeople bool

	personal bool     // safe to read after any name
	cues     []string // words of a question that asks for it
}

// relationRules gives each relation's name with its other spellings, then its cues.
var relationRules = []struct {
	Relation
	names, cues string
}{
	{single, "works_at works_for work_at work_for employer employed_by employed_at company workplace 工作于 就职于 任职于 公司 雇主 工作单位",
		"work works worked working job employer employed employs company workplace 工作 上班 公司 单位 就职 任职"},
	{single, "works_as job job_title occupation profession 职业 职位", "job work works occupation profession role title position career living 职业 职位 工作"},
	{single, "lives_in live_in lives_at resides_in based_in home home_city city residence location 住在 居住在 居住地 住址",
		"live lives lived living home based city town reside resides residence location located move moved 居住 住 城市 搬 家"},
	{single, "is_from hometown comes_from 来自 老家", "hometown come comes originally 老家 来自 家乡"},
	{single, "born_in birthplace 出生于", "born birthplace 出生"},
	{single, "studies_at school 就读于", "study studies studying school university college 上学 学校 读书 大学"},
	{single, "name is_named 名字 姓名", "name called 名字 叫"},
	{single, "age 年龄", "age old 年龄 岁 多大"},
	{single, "birthday born_on 生日", "birthday born 生日"},
	{single, "email email_address 邮箱", "email e-mail address 邮箱"},
	{single, "phone phone_number 电话 手机号", "phone number mobile 电话 手机 号码 号"},
	{single, "address 地址", "address 地址"},
	{single, "timezone time_zone", "timezone time zone"},
	{single, "diet", "diet vegetarian vegan pescatarian eat meat 饮食 吃素"},
	{single, "marital_status", "married single divorced engaged marital status 结婚 单身"},
	{single, "drives", "drive drives car 车 开"},
	{single, "editor", "editor ide use 编辑器"},
	{single, "major 专业", "major 专业"},
	{single, "blood_type", "blood type"},
	{single, "shoe_size", "shoe size"},
	{singlePerson, "married_to spouse wife husband 配偶", "married wife husband spouse 老婆 妻子 老公 丈夫 结婚"},
	{singlePerson, "reports_to manager boss 上司", "report reports manager boss supervisor 老板 经理 上司 领导"},
	{singlePerson, "partner_of has_partner has_girlfriend has_boyfriend", "dating partner girlfriend boyfriend 女朋友 男朋友 对象"},
	{singlePerson, "has_doctor doctor", "doctor"},
	{singlePerson, "has_dentist dentist", "dentist"},
	{people, "works_with", ""},
	{people, "manages", ""},
	{Relation{Opposes: "dislikes", Preference: true, Lasting: true, personal: true}, "likes like loves enjoys 喜欢", ""},
	{Relation{Opposes: "likes", Preference: true, Lasting: true, personal: true}, "dislikes dislike hates does_not_like 不喜欢 讨厌", ""},
	{Relation{Preference: true, Lasting: true, personal: true}, "prefers", ""},
	{Relation{Opposes: "does_not_eat", Lasting: true}, "eats", ""},
	{Relation{Opposes: "eats", Lasting: true, personal: true}, "does_not_eat", ""},
	{Relation{Opposes: "does_not_drink", Lasting: true}, "drinks", ""},
	{Relation{Opposes: "drinks", Lasting: true, personal: true}, "does_not_drink", ""},
}

var (
	single       = Relation{Single: true, Lasting: true, personal: true}
	singlePerson = Relation{Single: true, Lasting: true, personal: true, BetweenPeople: true}
	people       = Relation{Lasting: true, personal: true, BetweenPeople: true}
)

var relations = sync.OnceValue(func() map[string]Relation {
	all := make(map[string]Relation, 160)
	for _, rule := range relationRules {
		names := strings.Fields(rule.names)
		rule.Name, rule.Relation.cues = names[0], strings.Fields(rule.cues)
		for _, name := range names {
			all[name] = rule.Relation
		}
	}
	for name := range strings.FieldsSeq("allergic_to speaks grew_up_in graduated_from diagnosed_with") {
		all[name] = Relation{Name: name, Lasting: true, personal: true}
	}
	for name := range strings.FieldsSeq("is is_a uses plays studies teaches collects practices goes goes_to is_member_of volunteers_at works_in is_learning worked_at lived_in graduated_with") {
		all[name] = Relation{Name: name, Lasting: true}
	}
	return all
})

// RelationOf looks a predicate or a preference's key up, however it is spelled.
func RelationOf(predicate string) Relation {
	if r, ok := relations()[predicate]; ok {
		return r
	}
	name := Spelling(predicate)
	if r, ok := relations()[name]; ok {
		return r
	}
	if strings.HasPrefix(name, "favorite_") || strings.HasPrefix(name, "preferred_") {
		return Relation{Name: name, Single: true, Preference: true, Lasting: true}
	}
	if role, ok := strings.CutPrefix(name, "has_"); ok && !strings.HasPrefix(role, "been_") {
		return Relation{Name: name, Lasting: true, BetweenPeople: lexicon().words[role]&kin != 0 || role == "sibling"}
	}
	return Relation{Name: name}
}

// Spelling returns the form in which predicates and keys are compared, so that
// "Favourite colour" and "favorite_color" are one.
func Spelling(predicate string) string {
	if strings.Trim(predicate, "abcdefghijklmnopqrstuvwxyz_") != "" {
		predicate = strings.Join(strings.FieldsFunc(strings.ToLower(predicate), func(r rune) bool { return r == ' ' || r == '_' || r == '-' }), "_")
	}
	return strings.ReplaceAll(strings.ReplaceAll(predicate, "favourite", "favorite"), "colour", "color")
}

// Key returns the form in which objects are compared, so that "the Cats" and
// "cat" are one value, as are "喝咖啡" and "咖啡".
func Key(object string) string {
	key := strings.TrimRight(strings.ToLower(strings.TrimSpace(object)), ".!。")
	if strings.Contains(key, "  ") {
		key = strings.Join(strings.Fields(key), " ")
	}
	for _, prefix := range [...]string{"the ", "a ", "an ", "eating ", "drinking ", "吃", "喝"} {
		if len(key) > len(prefix) {
			key = strings.TrimPrefix(key, prefix)
		}
	}
	if n := len(key); n > 3 && key[n-1] == 's' && key[n-2] != 's' {
		key = key[:n-1]
	}
	return key
}

// Choice names what a preference for the object with this key is a choice of,
// so that "dark mode" and "light mode" are rivals.
func Choice(key string) string {
	for _, rivals := range [...][]string{{"tea", "coffee"}, {"tab", "space"}, {"cat", "dog"}, {"vim", "neovim", "emac", "vs code", "vscode"},
		{"python", "go", "rust", "java", "typescript", "javascript"}, {"npm", "pnpm", "yarn"}, {"茶", "咖啡"}, {"猫", "狗"}} {
		if slices.Contains(rivals, key) {
			return rivals[0]
		}
	}
	for _, tail := range [...]string{" for ", " in ", " on ", " with ", " at ", " to ", " from "} {
		if i := strings.Index(key, tail); i > 0 {
			return key[i+1:]
		}
	}
	return key[strings.LastIndexByte(key, ' ')+1:]
}
