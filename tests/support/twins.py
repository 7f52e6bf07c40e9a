"""The same notes, prompts and conversations in several languages. All are model-written."""

from msgspec import Struct


class Twin(Struct, frozen=True):
    """What a user of one language stores and says."""

    notes: list[str]
    prompts: list[str]  # each names the subject of the note in its place
    unrelated: list[str]
    small_talk: list[str]  # and chores
    question: str
    answer: str  # in English it is just long enough to be kept
    refusal: str


def _twin(text):
    *lists, (question, answer, refusal) = (
        [each.strip() for each in block.replace("\n", "|").split("|")]
        for block in text.strip().split("\n\n")
    )
    return Twin(*lists, question, answer, refusal)


_TEXTS = {
    "English": """
Payment callbacks must verify the signature first, or an order can be forged.
Database migrations lock the orders table, so we run them only at night.
The login token expires after 30 minutes, and the refresh token is kept in a cookie.
Uploaded images are compressed to thumbnails by a background queue.
Before you commit code, run the tests and check the formatting.

How is the signature of a payment callback verified? | Write a database migration for the orders
Why does the login token expire? | Where are uploaded images compressed?

Make the button on the home page blue | What is the weather like in Paris? | Is any database free?

thanks, looks good | ok, continue | commit the code | run the tests | hello

Why are invoices mailed twice?
The worker acknowledges the job before it records the send, so a restart mails the invoice again.
No, never slow the worker down.
""",
    "Chinese": """
支付回调必须先验证签名，否则订单可能被伪造。
数据库迁移会锁住订单表，所以我们只在夜间执行。
登录令牌在30分钟后过期，刷新令牌保存在cookie里。
上传的图片由后台队列压缩成缩略图。
提交代码之前，要先运行测试并检查格式。

支付回调的签名是怎么验证的？ | 帮我写一个数据库迁移脚本，给用户加个字段
为什么登录令牌老是过期？ | 上传图片的时候在哪里压缩？

把首页的按钮改成蓝色 | 巴黎今天的天气怎么样？ | 有免费的数据库吗？ | 我们之前是不是必须在这里签字？

谢谢，看起来不错 | 好的，继续 | 提交代码 | 运行一下测试 | 你好 | 帮我commit并推送

为什么发票会发送两次？
任务在记录发送之前就被确认了，所以重启后会再发一次发票。
不对，绝不能让任务变慢。
""",
    "Japanese": """
決済コールバックは先に署名を検証すること。そうしないと注文が偽造される。
データベースのマイグレーションは注文テーブルをロックするので、夜間にだけ実行する。
ログイントークンは30分で失効し、リフレッシュトークンはcookieに保存される。
アップロードされた画像はバックグラウンドのキューでサムネイルに圧縮される。
コードをコミットする前に、テストを実行してフォーマットを確認してください。

決済コールバックの署名はどうやって検証していますか？ | 注文のデータベースマイグレーションを書いて
ログイントークンが失効するのはなぜですか | アップロードした画像はどこで圧縮されますか？

ホームページのボタンを青にしてください | パリの天気はどうですか？ | 無料のデータベースは？

ありがとうございます | はい、続けてください | コードをコミットして | テストを実行してください

請求書が二回送られるのはなぜですか？
ワーカーが送信を記録する前にジョブを確認済みにするので、再起動すると請求書が再送されます。
いいえ、ワーカーを遅くしてはいけません。
""",
    "Korean": """
결제 콜백은 먼저 서명을 검증해야 한다. 그렇지 않으면 주문이 위조될 수 있다.
데이터베이스 마이그레이션은 주문 테이블을 잠그므로 밤에만 실행한다.
로그인 토큰은 30분 후에 만료되고, 리프레시 토큰은 cookie에 저장된다.
업로드된 이미지는 백그라운드 큐에서 썸네일로 압축된다.
코드를 커밋하기 전에 테스트를 실행하고 포맷을 확인한다.

결제 콜백의 서명은 어떻게 검증하나요? | 주문용 데이터베이스 마이그레이션을 작성해 주세요
로그인 토큰이 왜 만료되나요? | 업로드한 이미지를 어디에서 압축하나요?

홈페이지 버튼을 파란색으로 바꿔 주세요 | 파리 날씨는 어때요? | 무료 데이터베이스가 있나요?

감사합니다, 좋네요 | 네, 계속해 주세요 | 코드를 커밋해 줘 | 테스트를 실행해 주세요

청구서가 왜 두 번 발송되나요?
워커가 발송을 기록하기 전에 작업을 확인 처리해서, 재시작하면 청구서가 다시 발송됩니다.
아니요, 워커를 느리게 만들면 안 됩니다.
""",
    "Thai": """
คอลแบ็กการชำระเงินต้องตรวจสอบลายเซ็นก่อน มิฉะนั้นคำสั่งซื้ออาจถูกปลอมได้
การย้ายฐานข้อมูลจะล็อกตารางคำสั่งซื้อ เราจึงทำเฉพาะตอนกลางคืน
โทเค็นเข้าสู่ระบบหมดอายุหลัง 30 นาที และรีเฟรชโทเค็นเก็บไว้ใน cookie
รูปภาพที่อัปโหลดจะถูกบีบอัดเป็นภาพย่อโดยคิวเบื้องหลัง
ก่อนคอมมิตโค้ด ให้รันเทสต์และตรวจรูปแบบ

ตรวจสอบลายเซ็นของคอลแบ็กการชำระเงินอย่างไร | ช่วยเขียนการย้ายฐานข้อมูลสำหรับคำสั่งซื้อ
ทำไมโทเค็นเข้าสู่ระบบถึงหมดอายุ | รูปภาพที่อัปโหลดถูกบีบอัดที่ไหน

เปลี่ยนปุ่มหน้าแรกเป็นสีน้ำเงิน | อากาศที่ปารีสเป็นอย่างไร | มีฐานข้อมูลแบบฟรีไหม

ขอบคุณมากครับ | โอเค ทำต่อเลย | คอมมิตโค้ดให้หน่อย | รันเทสต์ด้วย

ทำไมใบแจ้งหนี้ถูกส่งสองครั้ง
เวิร์กเกอร์ยืนยันงานก่อนที่จะบันทึกการส่ง ดังนั้นเมื่อรีสตาร์ตจึงส่งใบแจ้งหนี้ซ้ำอีกครั้ง
ไม่ใช่ ห้ามทำให้เวิร์กเกอร์ช้าลง
""",
    "Russian": """
Платёжные колбэки должны сначала проверять подпись, иначе заказ можно подделать.
Миграции базы данных блокируют таблицу заказов, поэтому мы запускаем их только ночью.
Токен входа истекает через 30 минут, а токен обновления хранится в cookie.
Загруженные изображения сжимаются в миниатюры фоновой очередью.
Перед коммитом кода запусти тесты и проверь форматирование.

Как проверяется подпись платёжного колбэка? | Напиши миграцию базы данных для заказов
Почему истекают токены входа? | Где сжимается загруженное изображение?

Сделай кнопку на главной синей | Какая погода в Париже? | А можно их только в папку, иначе никак?

спасибо, выглядит отлично | хорошо, продолжай | закоммить код | запусти тесты

Почему счета отправляются дважды?
Воркер подтверждает задачу до записи об отправке, поэтому после перезапуска счёт уходит снова.
Нет, замедлять воркер нельзя.
""",
    "Hindi": """
भुगतान कॉलबैक में पहले हस्ताक्षर की जाँच करनी चाहिए, वरना ऑर्डर जाली हो सकता है।
डेटाबेस माइग्रेशन ऑर्डर की तालिका को लॉक करता है, इसलिए हम इसे रात में ही चलाते हैं।
लॉगिन टोकन 30 मिनट बाद समाप्त हो जाता है, और रिफ्रेश टोकन cookie में रहता है।
अपलोड की गई तस्वीरें बैकग्राउंड कतार में संपीड़ित होती हैं।
कोड कमिट करने से पहले टेस्ट चलाओ और फ़ॉर्मैट जाँचो।

भुगतान कॉलबैक के हस्ताक्षर की जाँच कैसे होती है? | ऑर्डर के लिए डेटाबेस माइग्रेशन लिखो
लॉगिन टोकन क्यों समाप्त हो जाता है? | अपलोड की गई तस्वीर कहाँ संपीड़ित होती है?

होम पेज का बटन नीला कर दो | पेरिस में मौसम कैसा है? | क्या यह रंग में हो सकता है?

धन्यवाद, बहुत बढ़िया | ठीक है, जारी रखो | कोड कमिट करो | टेस्ट चलाओ

बिल दो बार क्यों भेजे जाते हैं?
वर्कर भेजना दर्ज करने से पहले ही काम की पुष्टि कर देता है, इसलिए रीस्टार्ट पर बिल फिर चला जाता है।
नहीं, वर्कर को कभी धीमा मत करो।
""",
    "Spanish": """
Las notificaciones de pago deben verificar primero la firma, o se puede falsificar un pedido.
Las migraciones de la base de datos bloquean la tabla de pedidos, así que van solo de noche.
El token de sesión caduca a los 30 minutos, y el de renovación se guarda en una cookie.
Las imágenes subidas se comprimen en miniaturas en una cola de fondo.
Antes de hacer commit del código, ejecuta las pruebas y revisa el formato.

¿Cómo se verifica la firma de una notificación de pago? | Escribe una migración de la base de datos
¿Por qué caduca el token de sesión? | ¿Dónde se comprimen las imágenes subidas?

Pon en azul el botón de la portada | ¿Qué tiempo hace en París? | ¿Se puede en una de las vistas?

muchas gracias, perfecto | vale, sigue | haz commit del código | ejecuta las pruebas

¿Por qué se envían dos veces las facturas?
El proceso confirma la tarea antes de registrar el envío, así que al reiniciar manda otra factura.
No, nunca hagas más lento el proceso.
""",
    "German": """
Der Rückruf einer Zahlung muss zuerst die Signatur prüfen, sonst ist die Bestellung fälschbar.
Eine Migration der Datenbank sperrt die Tabelle der Bestellungen, darum läuft sie nur nachts.
Das Token der Anmeldung verfällt nach 30 Minuten, und das zweite liegt in einem Cookie.
Hochgeladene Bilder werden von einer Warteschlange zu Vorschauen komprimiert.
Führe die Tests aus und prüfe das Format, bevor du den Code committest.

Wie wird die Signatur beim Rückruf einer Zahlung geprüft? | Schreib eine Migration der Datenbank
Warum verfällt das Token der Anmeldung? | Wo werden hochgeladene Bilder komprimiert?

Mach den Knopf auf der Startseite blau | Wie ist das Wetter in Paris? | Ist das nur die Farbe?

danke, das passt | gut, mach weiter | committe den Code | führe die Tests aus

Warum werden Rechnungen zweimal verschickt?
Der Worker bestätigt den Job, bevor er den Versand speichert, also sendet ein Neustart noch einmal.
Nein, der Worker darf nie langsamer werden.
""",
}
TWINS = {language: _twin(text) for language, text in _TEXTS.items()}
